#include "base/settings.h"
#include "tool.h"

namespace softdpa::test {
namespace {

TEST(Prefix, WorksAfterBeingMoved) {
  const TempDir folder;
  const std::string script = R"sh(
    set -e
    cp -a "$1" moved
    export PKG_CONFIG_PATH=$PWD/moved/lib/$(cc -print-multiarch)/pkgconfig
    cc -g -Wall -Wextra -Werror -pedantic "$2" -o user $(pkg-config --cflags --libs doca libflexio)
    env -i ./user
    ldd user moved/tools/doca_caps | grep -E 'doca_|softdpa\.so' | grep -vF moved/ || true
    moved/bin/softdpa run sh -c 'command -v doca_caps')sh";
  const Outcome outcome = run({.arguments = {"sh", "-c", script, "sh", in_prefix(),
                                             in_source("tests/tools/softdpa/programs/user.c")},
                               .directory = folder.path()});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              testing::EndsWith("[main] built for the host\n" +
                                canonical(folder / "moved/tools/doca_caps").string() + "\n"));
  EXPECT_EQ(outcome.err,
            "softdpa: note: lifecycle: doca_argp_destroy: doca_argp_init must come first\n"
            "  at        doca_argp_destroy  user.c:16\n");
}

TEST(Prefix, ToolsGiveTheirVersionsAndSettings) {
  EXPECT_THAT(softdpa({"--version"}).out,
              testing::MatchesRegex("softdpa [0-9.]+ .DOCA API 3.5.0.\n"));
  const std::string listed = softdpa({"settings"}).out;
  for (const SettingInfo& info : all_settings()) EXPECT_THAT(listed, HasSubstr(info.variable()));
}

TEST(Prefix, TheManualListsTheSettingsAsTheyAre) {
  EXPECT_TRUE(read_file(in_source("docs/settings.md"))
                  .ends_with("\n" + softdpa({"settings", "--markdown"}).out))
      << "docs/settings.md is out of date: run scripts/update-docs";
}

TEST(DocaCaps, DescribesTheDpaAsItIsSet) {
  EXPECT_THAT(
      softdpa({"run", "--set", "eus=8", "--set", "eu_groups=2-3", "doca_caps", "--lib", "dpa"}).out,
      testing::ContainsRegex("dpa +supported\n.*num_eus_available +8\n +eu_group_1 +2-3\n"));
}

TEST(DocaCaps, ListsWhatTheSideHas) {
  const Outcome host = softdpa({"run", "doca_caps", "--list-devs"});
  EXPECT_THAT(host.out, testing::ContainsRegex(
                            "^PCI: 0000:03:00.0\n +ibdev_name +mlx5_0\n.*PCI: 0000:03:00.1\n"));
  EXPECT_EQ(host.err, "");
  const std::string one =
      softdpa({"run", "doca_caps", "--pci-addr", "03:00.1", "--lib", "rdma"}).out;
  EXPECT_THAT(one, testing::AllOf(HasSubstr("mlx5_1"), HasSubstr("task_send"),
                                  Not(HasSubstr("mlx5_0")), Not(HasSubstr("common"))));
  EXPECT_THAT(softdpa({"run", "--set", "side=dpu", "doca_caps", "--list-rep-devs"}).out,
              testing::ContainsRegex("iface_name +pf1hpf"));
  EXPECT_THAT(softdpa({"run", "doca_caps", "--list-libs"}).out,
              testing::ContainsRegex("common +installed"));
  EXPECT_EQ(softdpa({"run", "doca_caps", "--pci-addr", "ff:00.0"}).status, 1);
  EXPECT_EQ(softdpa({"run", "doca_caps", "--lib", "sha"}).status, 1);
}

}  // namespace
}  // namespace softdpa::test
