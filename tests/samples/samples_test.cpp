// The installed samples, built with their own meson files.
#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Sample : public UserProgram {
 public:
  explicit Sample(const std::string& name) {
    must({"meson", "setup", "--werror", "build", in_prefix("samples/doca_dpa") / name});
    must({"ninja", "-C", "build"});
  }

  Outcome run_program(const std::string& program, const Arguments& arguments = {},
                      const char* engine = "auto") const {
    Arguments words{"softdpa", "run", "--engine", engine, "--", "build/" + program};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return execute(words);
  }

  /// Expects it to succeed on both engines, with no finding.
  void expect_output(const std::string& program, const Arguments& arguments,
                     const testing::Matcher<std::string>& matcher) const {
    for (const char* engine : {"auto", "interpreter"}) {
      const Outcome outcome = run_program(program, arguments, engine);
      EXPECT_EQ(outcome.status, 0) << engine;
      EXPECT_EQ(outcome.err, "") << engine;
      EXPECT_THAT(outcome.out, matcher) << engine;
    }
  }
};

TEST(Samples, KernelLaunch) {
  Sample("dpa_kernel_launch")
      .expect_output("doca_dpa_kernel_launch", {"-pf_dev", "mlx5_1"}, "Hello from kernel\n");
}

TEST(Samples, FileDigestAndItsBuggyTwin) {
  Sample sample("dpa_file_digest");
  // The checksums are zlib's.
  for (const auto& [bytes, summary] :
       {std::pair<std::string, std::string>{"", "0 bytes, Adler-32 00000001"},
        {"Wikipedia", "9 bytes, Adler-32 11e60398"},
        {std::string(1'000'001, '\xff'), "1000001 bytes, Adler-32 1b0fe2bd"}}) {
    sample.write("a file", bytes);
    sample.expect_output("doca_dpa_file_digest", {"a file"},
                         AllOf(HasSubstr(summary), HasSubstr(" agree.")));
  }
  EXPECT_THAT(sample.run_program("doca_dpa_file_digest", {"."}).err,
              HasSubstr("cannot read .: Is a directory"));
  EXPECT_THAT(sample.run_program("doca_dpa_file_digest_buggy", {"a file"}).err,
              AllOf(HasSubstr("heap-overflow: 1-byte read by rank 63"),
                    HasSubstr("digest_slice  device.c:"), HasSubstr("0 bytes after a 1000001-byte"),
                    HasSubstr("doca_dpa_mem_alloc  host.c:")));
}

}  // namespace
}  // namespace softdpa::test
