#include <unistd.h>

#include <csignal>

#include "tool.h"

namespace softdpa::test {
namespace {

class Shell : public testing::Test {
 protected:
  void SetUp() override {
    if (run({{"bwrap", "--dev-bind", "/", "/", "true"}}).status != 0 &&
        run({{"bwrap", "--unshare-user", "--dev-bind", "/", "/", "true"}}).status != 0) {
      GTEST_SKIP() << "this machine allows no mount namespaces";
    }
  }
};

TEST_F(Shell, ShowsThePrefixAndTheRestOfOpt) {
  const std::string others = "ls -A /opt | grep -vx mellanox; ";
  const Outcome before = run({{"sh", "-c", others + "ls -A /opt/mellanox"}});
  const Outcome inside = softdpa({"shell", "--", "sh", "-c",
                                  others + "/opt/mellanox/doca/tools/doca_caps --version; ls "
                                           "/opt/mellanox/flexio/include/libflexio/flexio.h; "
                                           "pkg-config --modversion doca-common; pwd; exit 5"});
  EXPECT_EQ(inside.status, 5);
  EXPECT_EQ(inside.out, run({{"sh", "-c", others}}).out +
                            "3.5.0\n/opt/mellanox/flexio/include/libflexio/flexio.h\n3.5.0\n" +
                            run({{"sh", "-c", "pwd"}}).out);
  EXPECT_EQ(run({{"sh", "-c", others + "ls -A /opt/mellanox"}}).out, before.out);
}

TEST_F(Shell, NothingCanBeWrittenWhereItWouldBeLost) {
  EXPECT_THAT(softdpa({"shell", "--", "env", "LC_ALL=C", "mkdir", "/opt/mellanox/lost"}).err,
              HasSubstr("Read-only"));
}

TEST_F(Shell, ChoosesTheSideOfABuild) {
  const std::string script =
      "echo '#include <doca_error.h>' | cc -E -dM -I/opt/mellanox/doca/include - | grep -o "
      "'DOCA_ARCH_[A-Z]*'";
  EXPECT_EQ(softdpa({"shell", "--", "sh", "-c", script}).out, "DOCA_ARCH_HOST\n");
  EXPECT_EQ(softdpa({"shell", "--set", "side=dpu", "--", "sh", "-c", script}).out,
            "DOCA_ARCH_DPU\n");
  EXPECT_EQ(softdpa({"run", "--set", "side=dpu", "--", "softdpa", "shell", "--set", "side=host",
                     "--", "sh", "-c", script})
                .out,
            "DOCA_ARCH_HOST\n");
}

TEST_F(Shell, FindingsAndSignalsCrossIt) {
  EXPECT_EQ(softdpa({"run", "--", "softdpa", "shell", "--", RAISE_FINDING, "error"}).status, 66);
  EXPECT_EQ(softdpa({"shell", "--", "/no/such"}).status, 127);
  Subprocess process(softdpa_command(
      {"shell", "sh", "-c", "trap 'exit 9' TERM; echo; while :; do sleep 0.05; done"}));
  await_line(process);
  kill(process.pid(), SIGTERM);
  EXPECT_EQ(process.wait().status, 9);
}

TEST(ShellTrouble, IsExplained) {
  const TempDir folder;
  Command command = softdpa_command({"shell", "--", "true"});
  command.environment["PATH"] = folder.path();
  EXPECT_THAT(run(command).err, HasSubstr("needs the package bubblewrap"));
  write_file(folder / "bwrap", "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n");
  permissions(folder / "bwrap", std::filesystem::perms::owner_all);
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("bwrap: No permissions\nUser namespaces are probably off"));
}

}  // namespace
}  // namespace softdpa::test
