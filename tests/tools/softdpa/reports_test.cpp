// The forms of a run's findings, from however many processes.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "tool.h"

namespace softdpa::test {
namespace {

nlohmann::json results_in(const std::filesystem::path& log) {
  const nlohmann::json sarif = nlohmann::json::parse(read_file(log));
  EXPECT_EQ(sarif["version"], "2.1.0");
  return sarif["runs"][0]["results"];
}

TEST(Reports, OneSarifLogHasTheFindingsOfAllProcesses) {
  const TempDir folder;
  const std::string log = folder / "log.sarif";
  write_file(log, "of an earlier run");
  EXPECT_EQ(softdpa({"run", "--sarif", log, "true"}).status, 0);
  EXPECT_EQ(results_in(log), nlohmann::json::array());

  softdpa({"run", "--sarif", log, "sh", "-c",
           "for i in 1 2 3 4 5 6; do \"$RAISE\" note fork error error error & done; wait"});
  std::map<std::string, int> occurrences;
  for (const nlohmann::json& result : results_in(log))
    occurrences[fmt::format("{} {}", result.value("level", ""), result.value("ruleId", ""))] +=
        result.value("occurrenceCount", 0);
  EXPECT_EQ(occurrences,
            (std::map<std::string, int>{{"error bad-free", 18}, {"note lifecycle", 6}}));
}

TEST(Reports, AProgramAddsToASarifLogButOverwritesNothingElse) {
  const TempDir folder;
  const std::string log = folder / "log.sarif";
  const Command command{.arguments = {RAISE_FINDING, "warning"},
                        .environment = {{"SOFTDPA_SARIF", log}}};
  for (int turn = 0; turn < 2; ++turn) run(command);
  EXPECT_EQ(results_in(log).size(), 2U);
  write_file(log, "{\"precious\": 1}");
  EXPECT_THAT(run(command).err, HasSubstr("it is not a SARIF log of softdpa's"));
  EXPECT_EQ(read_file(log), "{\"precious\": 1}");
}

TEST(Reports, TheSummaryCountsWhatIsSuppressedAndTheFiguresOfAllProcesses) {
  const TempDir folder;
  const std::string hide = folder / "hide";
  write_file(hide, "rule=bad-free\n");
  const Outcome outcome = softdpa({"run", "--suppressions", hide, "sh", "-c",
                                   "cd /; \"$RAISE\" figure error error fork error figure note"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err,
            "softdpa: note: lifecycle: planted\n"
            "softdpa: summary: 1 note\n"
            "softdpa: summary: findings suppressed: 2\n"
            "softdpa: summary: frames dropped: 4\n");
  EXPECT_EQ(run({{RAISE_FINDING, "figure"}}).err, "softdpa: summary: frames dropped: 2\n");

  write_file(hide, "rule=bad-fre\n");
  const Outcome refused = softdpa({"run", "--suppressions", hide, "echo", "ran"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("hide:1: no rule is called"));
}

}  // namespace
}  // namespace softdpa::test
