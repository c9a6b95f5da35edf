#include "watched.h"

namespace softdpa::test {
namespace {

class Coverage : public testing::Test {
 protected:
  Outcome measure(const Words& command) {
    return run({under_softdpa({"--coverage", file_}, command)});
  }

  /// That of device.c, as lcov itself has read and rewritten it.
  std::string record() const {
    const std::string copy = folder_ / "copy.info";
    const Outcome lcov = run({{"lcov", "--extract", file_, "*/device.c", "--output-file", copy}});
    EXPECT_EQ(lcov.status, 0);
    EXPECT_EQ(lcov.err, "");
    return read_file(copy);
  }

  static auto ran(const std::string& mark, int times) {
    return HasSubstr(fmt::format("\nDA:{},{}\n", marked_line(mark), times));
  }

  TempDir folder_;
  const std::string file_ = folder_ / "device.info";
};

TEST_F(Coverage, LcovReadsExactCountsOfLinesAndFunctions) {
  const Outcome outcome = measure({WATCHED, "O0", "count", "10"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(record(), AllOf(HasSubstr("SF:" + watched_source().string() + "\n"), ran("odd", 5),
                              ran("leaf", 5), ran("both", 10), ran("caller", 1), ran("never", 0),
                              HasSubstr("FNDA:5,on_odd\n"), HasSubstr("FNDA:0,crash\n")));
  // The user's header is there; our C library and our headers are not.
  const Outcome list = run({{"lcov", "--list", file_, "--list-full-path"}});
  EXPECT_THAT(list.out, AllOf(HasSubstr("rdma_device.h"), Not(HasSubstr("libc/")),
                              Not(HasSubstr(in_prefix().string()))));

  const Outcome html = run({{"genhtml", file_, "--output-directory", folder_ / "html"}});
  EXPECT_EQ(html.status, 0);
  EXPECT_EQ(html.err, "");
  EXPECT_THAT(html.out, ContainsRegex("lines[.]+: [0-9.]+% .[1-9][0-9]* of"));
}

TEST_F(Coverage, AnInlinedCallCountsForBothLines) {
  measure({WATCHED, "O2", "count", "10"});
  EXPECT_THAT(record(), AllOf(ran("inlined", 1), ran("caller", 1), ran("leaf", 5), ran("never", 0),
                              HasSubstr("FNDA:1,inlined\n")));
}

TEST_F(Coverage, ProcessesAndBuildsAddUpEvenIfOneIsKilled) {
  measure({"sh", "-c", "$0 O0 count 4; $0 O0 count 6; $0 O2 count 2; $0 O0 crash", WATCHED});
  EXPECT_THAT(record(), AllOf(ran("leaf", 6), ran("before", 1), ran("after", 0)));
}

TEST_F(Coverage, AProgramThatIsStartedDirectlyWritesItAtItsExit) {
  EXPECT_EQ(run({{WATCHED, "O0", "count", "2"}, {{"SOFTDPA_COVERAGE", file_}}}).status, 0);
  EXPECT_THAT(record(), ran("leaf", 1));
}

TEST_F(Coverage, AChildThatIsForkedBeforeTheFirstCallAddsToItsParentsFile) {
  EXPECT_EQ(run({{WATCHED, "O0", "pair"}, {{"SOFTDPA_COVERAGE", file_}}}).status, 0);
  EXPECT_THAT(record(), AllOf(HasSubstr("FNDA:1,expect\n"), HasSubstr("FNDA:1,transmit\n"),
                              HasSubstr("FNDA:2,on_completion\n")));
}

TEST_F(Coverage, AProcessThatOutlivesItsRunGoesOnWithout) {
  const std::string environment = measure({"sh", "-c", "export -p"}).out;
  const Outcome outcome = run({{"sh", "-c", environment + "$0 O0 count 2", WATCHED}});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("has no coverage: cannot make a file"));
}

TEST_F(Coverage, ATraceNeitherReplacesItNorTakesItAlongWhenItFails) {
  const auto trace_to = [&](const std::string& trace) {
    return run(
        {under_softdpa({"--coverage", file_, "--trace", trace}, {WATCHED, "O0", "count", "2"})});
  };
  const Outcome full = trace_to("/dev/full");
  EXPECT_NE(full.status, 0);
  EXPECT_THAT(full.err, HasSubstr("cannot write /dev/full"));
  EXPECT_THAT(trace_to(folder_ / "./device.info").err, HasSubstr("is given for two purposes"));
  EXPECT_THAT(record(), ran("leaf", 1));
}

TEST_F(Coverage, AnExplorationAddsUpItsSeeds) {
  const Outcome outcome = run({{in_prefix("bin/softdpa"), "explore", "--runs", "3", "--coverage",
                                file_, "--", WATCHED, "O0", "count", "2"}});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(record(), ran("leaf", 3));
}

TEST_F(Coverage, AnEmptyOrImpossibleFileIsExplained) {
  EXPECT_THAT(measure({"true"}).err, HasSubstr("no process loaded device code"));
  const Outcome outcome =
      run({under_softdpa({"--coverage", folder_ / "no/file"}, {"echo", "ran"})});
  EXPECT_THAT(outcome.err, HasSubstr("cannot write"));
  EXPECT_EQ(outcome.out, "");
}

}  // namespace
}  // namespace softdpa::test
