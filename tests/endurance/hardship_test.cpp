// On a machine that is short of something, a program works or is told what is lacking.
#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

class Hardship : public testing::Test {
 protected:
  void SetUp() override {
    if (!sanitizers().empty()) GTEST_SKIP() << "a sanitizer has needs of its own";
    program.app_name = "sample_app";
    program.modules = {"doca-dpa", "doca-rdma"};
    program.device(in_prefix("samples/doca_dpa/dpa_ping_pong/device.c"))
        .host(in_prefix("samples/doca_dpa/dpa_ping_pong/host.c"))
        .build();
  }

  /// The script finds softdpa in $0.
  Outcome attempt(const std::string& script, UserProgram::Arguments around = {}) const {
    around.insert(around.end(),
                  {"env", "LC_ALL=C", "bash", "-c", script, in_prefix("bin/softdpa")});
    return program.execute(around);
  }

  /// With a full /mnt and a full /dev/shm, and all else read-only.
  Outcome attempt_on_full_disks(const std::string& script) const {
    return attempt("for f in /mnt /dev/shm; do head -c 4096 /dev/zero >$f/filler; done; " + script,
                   {"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--size", "4096", "--tmpfs",
                    "/mnt", "--size", "4096", "--tmpfs", "/dev/shm"});
  }

  static void expect_success(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("1000 strokes"));
  }

  static void expect_success_or(const char* complaint, const Outcome& outcome) {
    if (outcome.status == 0) return expect_success(outcome);
    EXPECT_THAT(outcome.status, testing::AnyOf(1, 125)) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }

  UserProgram program;
};

TEST_F(Hardship, FewDescriptors) {
  for (int limit = 8; limit < 20; ++limit) {
    SCOPED_TRACE(limit);
    expect_success_or("Too many open files",
                      attempt("ulimit -n " + std::to_string(limit) + "; \"$0\" run ./program"));
  }
  expect_success(attempt("ulimit -n 64; \"$0\" run ./program"));
}

TEST_F(Hardship, LittleAddressSpace) {
  const Outcome outcome = attempt("ulimit -v 1000000; \"$0\" run ./program");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("ulimit -v"));
}

TEST_F(Hardship, FullAndReadOnlyDisks) {
  if (attempt_on_full_disks("true").status != 0) GTEST_SKIP() << "this machine allows no mounts";
  expect_success_or("No space left",
                    attempt_on_full_disks("SOFTDPA_HOME=/mnt/home \"$0\" run ./program"));
  expect_success_or("Read-only file system", attempt_on_full_disks("\"$0\" run ./program"));
  const Outcome capture =
      attempt_on_full_disks("SOFTDPA_HOME=/mnt/home \"$0\" run --pcap /mnt/all ./program");
  EXPECT_THAT(capture.err, HasSubstr("cannot write /mnt/all: No space left"));
}

TEST_F(Hardship, TheUsersOwnTools) {
  expect_success(attempt("gdb-multiarch -nx -batch -return-child-result -ex run ./program"));
  expect_success(attempt("valgrind -q --error-exitcode=9 ./program"));
  program.host_flags = {"-fsanitize=address"};
  expect_success(program.build().run());
}

}  // namespace
}  // namespace softdpa::test
