// ENDURANCE_CYCLES sets how often each kind of object is made and destroyed.
#include <gmock/gmock.h>

#include <sstream>

#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

TEST(Cycles, LeakNothing) {
  UserProgram program;
  program.app_name = "sample_app";
  program.modules = {"doca", "libflexio", "librdmacm"};
  program.device(in_source("tests/endurance/programs/device.c"))
      .host(in_source("tests/endurance/programs/host.c"))
      .build();
  const char* const wanted = getenv("ENDURANCE_CYCLES");
  const int cycles = wanted != nullptr ? std::stoi(wanted) : 100;
  const Outcome outcome = program.run({}, {std::to_string(cycles)});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");

  // Threads and their memory come when they are first needed, which may be late.
  std::istringstream lines(outcome.out);
  int kinds = 0;
  std::string kind;
  for (long descriptors = 0, threads = 0, mappings = 0, bytes = 0;
       lines >> kind >> descriptors >> threads >> mappings >> bytes; ++kinds) {
    EXPECT_LT(descriptors, 10) << kind;
    EXPECT_LT(threads, 50) << kind;
    EXPECT_TRUE(mappings < 100 || !sanitizers().empty()) << kind << ": " << mappings;
    // Only a long run fills the records of destroyed objects.
    EXPECT_LT(bytes, cycles < 10'000 ? long{MiB} : cycles) << kind;
  }
  EXPECT_EQ(kinds, 12);
  std::fputs(outcome.out.c_str(), stdout);
}

}  // namespace
}  // namespace softdpa::test
