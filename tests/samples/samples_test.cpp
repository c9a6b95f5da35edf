// The installed samples, built with their own meson files.
#include <gmock/gmock.h>

#include "support/network.h"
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

TEST(Samples, BasicInitiatorTarget) {
  const Sample sample("dpa_basic_initiator_target");
  const std::string program = "doca_dpa_basic_initiator_target";
  sample.expect_output(program, {}, "The target received 42\n");
  sample.expect_output(program, {"-rdma_dev", "mlx5_1"}, "The target received 42\n");
  setenv("SOFTDPA_SIDE", "dpu", 1);
  sample.expect_output(program, {"-pf_dev", "mlx5_0", "-rdma_dev", "mlx5_2"},
                       "The target received 42\n");
}

TEST(Samples, PingPong) {
  Sample("dpa_ping_pong")
      .expect_output("doca_dpa_ping_pong", {},
                     "1000 strokes; pong's completions: 500 produced, 500 read, 500 acked\n");
}

TEST(Samples, VerbsInitiatorTarget) {
  Sample("dpa_verbs_initiator_target")
      .expect_output("doca_dpa_verbs_initiator_target", {},
                     "The target was written 42, with the immediate 7\n");
}

TEST(Samples, MessageQueues) {
  Sample::Arguments words;
  std::string shouted;
  for (int index = 0; index < 40; ++index) {  // More than the queues hold.
    words.push_back("word" + std::to_string(index));
    shouted += "WORD" + std::to_string(index) + "\n";
  }
  const Sample sample("dpa_msgq");
  sample.expect_output("doca_dpa_msgq", words, shouted);
  // Seeds put messages off, and the small queues must not overflow because of that.
  words.insert(words.begin(),
               {"softdpa", "explore", "--races", "--runs", "8", "--", "build/doca_dpa_msgq"});
  EXPECT_EQ(sample.execute(words).out, "8 seeds passed\n");
}

TEST(Samples, KeyValueServerAnswersAPlainVerbsClient) {
  const Sample sample("dpa_kv_server");
  for (const char* engine : {"auto", "interpreter"}) {
    Subprocess server({{sample / "build/doca_dpa_kv_server", "-socket", "kv"},
                       {{"SOFTDPA_ENGINE", engine}},
                       sample / ""});
    const Outcome client =
        sample.run_program("kv_client", {"kv", "a", "a=1", "b=two", "a=3", "a", "b"});
    ASSERT_EQ(client.out + client.err,
              "get a: (not found)\nput a: 1\nput b: two\nput a: 3\nget a: 3\nget b: two\n")
        << server.output().err;
    const Outcome served = server.wait();
    EXPECT_EQ(served.status, 0);
    EXPECT_EQ(served.out, "The DPA answered 6 requests.\n");
    EXPECT_THAT(served.err, testing::Not(testing::ContainsRegex("softdpa: (error|warning)")));
  }

  if (!enter_private_network()) GTEST_SKIP() << no_namespaces;
  EXPECT_EQ(converse_through_trouble(
                Machine(1), {sample / "build/doca_dpa_kv_server", "-socket", sample / "kv"},
                Machine(2), {sample / "build/kv_client", sample / "kv", "a=1", "b=two", "a", "b"}),
            "put a: 1\nput b: two\nget a: 1\nget b: two\n");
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
