// Putting softdpa on a machine.
#include <gmock/gmock.h>

#include "base/text.h"
#include "support/paths.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Packages, KeepToTheirOwnFolderAndWorkAnywhere) {
  if (!sanitizers().empty()) GTEST_SKIP() << "instrumented builds are not packaged";
  const UserProgram user;
  user.must({"cpack", "--config", CPACK_CONFIG, "-B", "."});
  EXPECT_EQ(
      user.must({"sh", "-c",
                 "dpkg-deb --fsys-tarfile *.deb | tar t | grep -v -e '^./opt/softdpa/' -e '/$'"}),
      "./usr/bin/softdpa\n./usr/share/bash-completion/completions/softdpa\n"
      "./usr/share/doc/softdpa\n");
  EXPECT_THAT(user.must({"sh", "-c", "dpkg-deb -f *.deb Depends"}),
              testing::AllOf(HasSubstr("clang-19"), HasSubstr("libdw1")));

  const Outcome outcome = user.execute({"sh", "-ec", R"(
    mkdir elsewhere
    tar xf *.tar.gz -C elsewhere --strip-components=1
    unset PKG_CONFIG_PATH
    softdpa="$PWD/elsewhere/bin/softdpa"
    "$softdpa" new squares
    "$softdpa" run meson setup build squares
    ninja -C build
    ldd build/squares
    build/squares)"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, testing::EndsWith("1000 of 1000 squares are right\n"));
  EXPECT_THAT(outcome.out, Not(HasSubstr(in_prefix().string())));
}

class LinkOpt : public testing::Test {
 protected:
  /// Runs a script that has an empty /opt of its own, and softdpa as $0.
  static Outcome with_own_opt(const std::string& script) {
    return run({{"bwrap", "--unshare-user", "--dev-bind", "/", "/", "--tmpfs", "/opt", "sh", "-c",
                 script, in_prefix("bin/softdpa")}});
  }

  void SetUp() override {
    if (with_own_opt("test -x \"$0\"").status != 0) GTEST_SKIP() << "/opt cannot be covered here";
  }
};

TEST_F(LinkOpt, MakesAndRemovesItsLinks) {
  const Outcome outcome = with_own_opt(R"(
    set -e
    "$0" link-opt >&2
    /opt/mellanox/doca/bin/softdpa link-opt >&2
    /opt/mellanox/doca/tools/doca_caps --version
    test -e /opt/mellanox/flexio/include/libflexio/flexio.h
    /opt/mellanox/doca/bin/softdpa link-opt --remove >&2
    "$0" link-opt --remove
    ls -A /opt)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "3.5.0\n");
}

TEST_F(LinkOpt, CoversAndRemovesNothingElse) {
  for (const std::string make : {"mkdir", "touch", "ln -s /usr", "ln -s /nowhere"}) {
    const Outcome outcome = with_own_opt("mkdir /opt/mellanox; " + make + R"( /opt/mellanox/flexio
      "$0" link-opt; echo $?
      "$0" link-opt --remove
      ls /opt/mellanox)");
    EXPECT_EQ(outcome.out,
              "125\nleft /opt/mellanox/flexio, which is no link to this softdpa\nflexio\n");
    EXPECT_THAT(outcome.err, HasSubstr("/opt/mellanox/flexio is there already"));
  }
}

TEST(ShellWithoutNamespaces, OffersLinkOpt) {
  UserProgram user;
  user.write("bwrap",
             "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1");
  user.must({"chmod", "+x", "bwrap"});
  const Outcome outcome =
      user.execute({"sh", "-c", "PATH=$PWD:$PATH \"$0\" shell true", in_prefix("bin/softdpa")});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("No permissions"), HasSubstr(" link-opt\n")));
}

/// What bash offers for the last of these words.
std::vector<std::string> completions(const std::vector<std::string>& words) {
  Command command{{"bash", "-c", R"(
    source "$0"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _softdpa "$1" "${@: -1}" "${@: -2:1}"
    printf '%s\n' "${COMPREPLY[@]}")",
                   in_prefix("share/bash-completion/completions/softdpa"),
                   in_prefix("bin/softdpa")}};
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  const std::string printed = run(command).out;
  const std::vector<std::string_view> lines = split(printed, "\n");
  return {lines.begin(), lines.end()};
}

TEST(Completion, OffersCommandsOptionsAndSettings) {
  using testing::UnorderedElementsAre;
  EXPECT_THAT(completions({"expl"}), UnorderedElementsAre("explain", "explore"));
  EXPECT_THAT(completions({"run", "--strict", "--pc"}),
              UnorderedElementsAre("--pcap", "--pcap-in"));
  EXPECT_THAT(completions({"run", "--set", "link_lo"}), UnorderedElementsAre("link_loss="));
  EXPECT_THAT(completions({"sign", "--cer"}), UnorderedElementsAre("--cert", "--cert_chain"));
  EXPECT_THAT(completions({"port", "--sp"}), UnorderedElementsAre("--speed"));
  EXPECT_THAT(completions({"pcc", "sim", "--inca"}), UnorderedElementsAre("--incast"));
  EXPECT_THAT(completions({"run", "--", "bas"}), testing::Contains("bash"));
}

}  // namespace
}  // namespace softdpa::test
