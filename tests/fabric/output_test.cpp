#include "simulator.h"

namespace softdpa::test {
namespace {

using Output = Simulator;

bool is_installed(const std::string& program) {
  return run({{"sh", "-c", "command -v " + program}}).status == 0;
}

Json without_wall_time(const std::string& text) {
  Json runs = Json::parse(text)["runs"];
  for (Json& each : runs) each.erase("wall_seconds");
  return runs;
}

TEST_F(Output, JsonHasItsDocumentedKeys) {
  const Json results = sim("dcqcn --incast 3 --link 100G --duration 1ms");
  for (const char* key : {"version", "total_goodput_gbps", "jain_index", "queue_p99_bytes", "drops",
                          "pause_frames", "packet_hops", "wall_seconds"}) {
    EXPECT_TRUE(results[key].is_number()) << key;
  }
  ASSERT_EQ(results["flows"].size(), 3);
  EXPECT_NEAR(goodput(results, 0) + goodput(results, 1) + goodput(results, 2),
              results["total_goodput_gbps"], 0.001);
  EXPECT_EQ(sim("none --incast 1 --size 64KB")["packet_hops"], 2 * (16 + 1));
}

TEST_F(Output, TheSameSeedGivesTheSameBytes) {
  const auto outputs = [&](const std::string& seed) {
    const Outcome outcome =
        pcc("sim dcqcn hpcc --topology leaf-spine --poisson 0.5 --duration 300us "
            "--loss 1e-3 --json --html h --csv f --series-csv s --seed " +
            seed);
    return without_wall_time(outcome.out).dump() + read("h") + read("f") + read("s");
  };
  const std::string first = outputs("7");
  EXPECT_TRUE(first == outputs("7"));
  EXPECT_FALSE(first == outputs("8"));
}

TEST_F(Output, AFileThatTheScenarioNamesIsNotOverwritten) {
  write("flows", "1\n0 1 3 100 10000 2.0\n");
  write("s.yaml", "version: 1\ntraffic: {kind: hpcc, file: flows}\n");
  EXPECT_THAT(refusal("sim none -s s.yaml --csv flows"), HasSubstr("would be overwritten"));
  EXPECT_THAT(refusal("sweep none --grid hpcc-flows=flows --csv flows"),
              HasSubstr("would be overwritten"));
}

TEST_F(Output, NamesStayTextInCsv) {
  write("s.yaml", R"(version: 1
topology: {kind: custom, switches: [s], links: [["=1+1", s], ['a,"b"', s]]}
traffic: {kind: incast, size: 1KB}
)");
  EXPECT_THAT(pcc("sim none -s s.yaml --csv -").out, HasSubstr(R"(none,0,'=1+1,"a,""b""",1024,)"));
}

TEST_F(Output, ThePageDrawsItsChartsAndNamesStayText) {
  if (!is_installed("chromium")) GTEST_SKIP() << "no chromium";
  sim("subject.a dcqcn --incast 2 --size 1MB --html page.html");
  const Outcome browser =
      run({{"chromium", "--headless", "--no-sandbox", "--disable-gpu",
            "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
            "--user-data-dir=" + (folder / "profile").string(), "--dump-dom",
            "file://" + (folder / "page.html").string()}});
  // Six of the fabric, two of slowdowns, and four for each algorithm.
  EXPECT_NE(browser.out.find(R"(<body data-charts="16">)"), std::string::npos) << browser.err;
  EXPECT_NE(browser.out.find("<p>&lt;/script&gt;&lt;img src=x"), std::string::npos);
  EXPECT_EQ(browser.out.find("<img"), std::string::npos);
}

constexpr std::string_view small_sweep =
    "sweep dcqcn none --grid AI=500,5000 --grid incast=2..3 --seeds 2 --duration 500us --json ";

TEST_F(Output, ASweepsRowsAreThoseOfSingleRuns) {
  const Json runs = without_wall_time(pcc(std::string(small_sweep) + "-j 3 --csv table").out);
  ASSERT_EQ(runs.size(), 16);
  EXPECT_EQ(runs[7]["AI"], 5000);
  const Json single = sim("dcqcn --param AI=5000 --incast 3 --seed 2 --duration 500us");
  for (const char* key : {"seed", "total_goodput_gbps", "marks", "packet_hops"}) {
    EXPECT_EQ(runs[7][key], single[key]) << key;
  }
  EXPECT_THAT(read("table"), testing::StartsWith("run,algorithm,AI,incast,seed,duration_us,"));
}

TEST_F(Output, AnAxisWinsOverASetting) {
  const Outcome outcome =
      pcc("sweep none --grid link=100G --set topology.link=10G --duration 200us --json");
  EXPECT_GT(Json::parse(outcome.out)["runs"][0]["total_goodput_gbps"], 90);
}

TEST_F(Output, ASweepGoesOnAfterACrash) {
  const Outcome outcome = pcc("sweep subject.a --grid CRASH_AT=3,0 --duration 100us --json");
  EXPECT_EQ(outcome.status, 66);
  const Json runs = Json::parse(outcome.out)["runs"];
  EXPECT_THAT(runs[0]["error"].get<std::string>(), HasSubstr("crashed"));
  EXPECT_GT(runs[1]["total_goodput_gbps"], 90);
}

TEST_F(Output, ASweepUnderMpirunGivesTheSameTable) {
  if (!is_installed("mpirun")) GTEST_SKIP() << "no mpirun";
  Command launch = command(small_sweep);
  launch.arguments.insert(
      launch.arguments.begin(),
      {"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3", "--mca", "pml", "ob1",
       "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"});
  launch.environment["ASAN_OPTIONS"] = "detect_leaks=0";  // Open MPI leaks.
  const Outcome outcome = run(launch);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(without_wall_time(outcome.out), without_wall_time(pcc(small_sweep).out));
}

}  // namespace
}  // namespace softdpa::test
