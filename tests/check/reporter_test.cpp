#include "check/reporter.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include "base/file.h"
#include "base/status.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

Finding freed_write(int thread, u32 line = 41) {
  Finding finding{Rule::use_after_free, fmt::format("8-byte write, DPA thread {}", thread)};
  finding.add("at", SourceFrame{"on_completion", "/src/ring_dev.c", line})
      .add("address", "16 bytes into a 256-byte device allocation")
      .add("allocated", HostCall{"doca_dpa_mem_alloc", nullptr});
  finding.advice = "free it later";
  return finding;
}

class Reporter : public testing::Test {
 protected:
  check::Reporter& start(bool strict = false, std::string_view suppressions = "") {
    Settings settings;
    settings.strict = strict;
    settings.report = folder_ / "report";
    settings.sarif = folder_ / "sarif";
    const auto locate = [](const void*) { return SourceFrame{"main", "/src/ring_host.c", 52}; };
    return reporter_.emplace(settings, locate, tally.get(), stream_.get(),
                             check::Suppressions(suppressions, ""));
  }

  std::string text() const { return read_file(folder_ / "text"); }
  std::string sarif() const { return read_file(folder_ / "sarif"); }
  std::string report() const { return read_file(folder_ / "report"); }

  std::unique_ptr<check::Tally> tally = check::Tally::create({});

 private:
  TempDir folder_;
  Fd stream_{open((folder_ / "text").c_str(), O_WRONLY | O_CREAT, 0600)};
  std::optional<check::Reporter> reporter_;
};

TEST_F(Reporter, ShowsAFindingAsTextAndAsJson) {
  start().raise(freed_write(3));
  EXPECT_EQ(text(),
            "softdpa: error: use-after-free: 8-byte write, DPA thread 3\n"
            "  at        on_completion  ring_dev.c:41\n"
            "  address   16 bytes into a 256-byte device allocation\n"
            "  allocated doca_dpa_mem_alloc  ring_host.c:52\n"
            "  advice    free it later\n");
  EXPECT_EQ(
      report(),
      R"({"version":1,"type":"finding","pid":)" + std::to_string(getpid()) +
          R"(,"level":"error","rule":"use-after-free","message":"8-byte write, DPA thread 3",)"
          R"("details":[{"label":"at","function":"on_completion","file":"/src/ring_dev.c",)"
          R"("line":41},{"label":"address","text":"16 bytes into a 256-byte device )"
          R"(allocation"},{"label":"allocated","function":"doca_dpa_mem_alloc",)"
          R"("file":"/src/ring_host.c","line":52}],"advice":"free it later"})"
          "\n");
}

TEST_F(Reporter, FoldsRepeatsButNotOtherPlaces) {
  check::Reporter& reporter = start();
  for (int thread = 0; thread < 64; ++thread) reporter.raise(freed_write(thread));
  reporter.raise(freed_write(0, 42));
  EXPECT_EQ(tally->count(Level::error), 2U);
  reporter.report_repeats();
  EXPECT_THAT(text(), testing::EndsWith("softdpa: repeated 63 more times: use-after-free: "
                                        "8-byte write, DPA thread 0\n"));
  EXPECT_THAT(report(), testing::EndsWith("\"count\":63}\n"));
}

TEST_F(Reporter, StrictMakesWarningsErrorsAndLeavesNotes) {
  check::Reporter& reporter = start(true);
  reporter.raise({Rule::thread_limit, "too many"});
  reporter.raise({Rule::lifecycle, "too early"});
  EXPECT_EQ(text(),
            "softdpa: error: thread-limit: too many\nsoftdpa: note: lifecycle: too early\n");
  EXPECT_EQ(tally->count(Level::error), 1U);
  EXPECT_EQ(tally->count(Level::warning), 0U);
}

TEST_F(Reporter, TheProgramsTextStaysText) {
  start().raise({Rule::lifecycle, "a\nsoftdpa: error: \x1b[2J\"{}%s\xff"});
  EXPECT_EQ(text(), "softdpa: note: lifecycle: a\\x0asoftdpa: error: \\x1b[2J\"{}%s\xff\n");
  EXPECT_THAT(report(), HasSubstr(R"("a\nsoftdpa: error: \u001b[2J\"{}%s\ufffd")"));
}

TEST(Report, IsColouredOnlyOnATerminal) {
  unsetenv("NO_COLOR");
  setenv("TERM", "xterm", 1);
  const Fd terminal(posix_openpt(O_RDWR | O_NOCTTY));
  EXPECT_TRUE(check::wants_colour(terminal.get()));
  EXPECT_THAT(check::to_text({Level::error, freed_write(1)}, true),
              HasSubstr("\x1b[1;31merror\x1b[0m"));
  setenv("NO_COLOR", "1", 1);
  EXPECT_FALSE(check::wants_colour(terminal.get()));
}

TEST(Tally, IsGoneWithItsLastUserAndNotMistakenForAnother) {
  auto tally = check::Tally::create({});
  setenv(check::Tally::variable, (tally->address() + "0").c_str(), 1);
  EXPECT_EQ(check::Tally::inherit(), nullptr);
  setenv(check::Tally::variable, tally->address().c_str(), 1);
  check::Tally::inherit()->add(Level::note);
  EXPECT_EQ(tally->count(Level::note), 1U);
  tally.reset();
  EXPECT_EQ(check::Tally::inherit(), nullptr);
}

TEST_F(Reporter, KeepsTheProgramsTextAsTextInSarif) {
  Finding finding{Rule::bad_free, "[a](b) {0} \\ \"\xff"};
  start().raise(
      finding.add("at", SourceFrame{"f", "/a b/#1%.c", 7}).add("freed", HostCall{"free"}));
  EXPECT_THAT(sarif(),
              testing::AllOf(HasSubstr(R"("text": "\\[a\\](b) {{0}} \\\\)"),
                             HasSubstr(R"("uri": "file:///a%20b/%231%25.c")"),
                             testing::ContainsRegex("\"locations\".*\"startLine\": 7.*"
                                                    "\"relatedLocations\".*\"startLine\": 52")));
}

TEST_F(Reporter, HidesByTheHostsFunctionTooButNeverAFatalError) {
  check::Reporter& reporter = start(false, "function=main");
  Finding finding = freed_write(1);
  reporter.raise(finding);
  reporter.raise(finding);
  reporter.report_repeats();
  EXPECT_EQ(text(), "");
  EXPECT_EQ(tally->count(Level::error), 0U);
  finding.fatal = true;
  reporter.raise(finding);
  EXPECT_THAT(text(), HasSubstr("use-after-free"));
}

TEST(Pictures, SurviveTheirJourneyAndKeepTextAsText) {
  check::Picture picture{.process = 7, .program = "a\nb\x1b"};
  for (int index = 0; index < 3; ++index)
    picture.sights.push_back(
        {Part::queues, "ring", {{"created", "", {"f", "/src/a.c", 3}}}, "key", {9}});
  picture.suspicions.push_back({{Rule::peer_gone, "gone", {}, "mend it"}, {"peer", 8, "key"}});
  const check::Picture arrived = check::picture_from_json(check::to_json_line(picture));
  EXPECT_EQ(check::to_json_line(arrived), check::to_json_line(picture));
  EXPECT_THAT(arrived.peers(), testing::ElementsAre(8, 9));
  EXPECT_EQ(check::to_text(arrived, false, 1),
            "softdpa: process 7 (a\\x0ab\\x1b)\n"
            "  queues\n"
            "    ring\n"
            "      created   f  a.c:3\n"
            "    and 2 more, which softdpa explain --all shows\n");
  EXPECT_THROW(check::picture_from_json(R"({"version":2})"), Error);
}

}  // namespace
}  // namespace softdpa::test
