#include "base/subprocess.h"

#include <gmock/gmock.h>

#include "support/environment.h"

namespace softdpa::test {
namespace {

TEST(Subprocess, PassesArgumentsAsTextAndCollectsOutput) {
  const Outcome outcome =
      run({.arguments = {"sh", "-c", R"(echo "$1$ADDED"; pwd >&2; exit 3)", "-", "$(x) *"},
           .environment = {{"ADDED", "!"}},
           .directory = "/"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "$(x) *!\n");
  EXPECT_EQ(outcome.err, "/\n");
}

TEST(Subprocess, NamesAMissingProgram) {
  EXPECT_EQ(failure_of([] { run({{"no-such-program"}}); }),
            "cannot run no-such-program: No such file or directory");
}

}  // namespace
}  // namespace softdpa::test
