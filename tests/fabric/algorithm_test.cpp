// What programs are told, and what the built-in ones make of it.
#include "simulator.h"

namespace softdpa::test {
namespace {

using Algorithms = Simulator;

TEST_F(Algorithms, EventsTellOfEveryPacketAndProbe) {
  const Json results = sim("subject.a --incast 1 --size 4MB --param PROBES=1");
  const Json& counters = results["counters"];
  EXPECT_NEAR(counters["PACKETS"], 1024, 1);
  EXPECT_GT(counters["ANSWERS"], 40);
  EXPECT_EQ(counters["UNANNOUNCED"], 0);
  // Four links, with the probe behind its packet at the switch.
  EXPECT_NEAR(counters["LAST_RTT"], 4000 + (4178 + 4 * 346 - 346) * 0.08, 5);
  EXPECT_NEAR(counters["LAST_US"], 1000 + results["duration_us"].get<double>(), 8);
  EXPECT_NEAR(results["events"]["tx"]["count"], results["duration_us"].get<double>() / 4, 3);
  EXPECT_GT(results["events"]["tx"]["instructions_mean"], 20);
}

TEST_F(Algorithms, EachHostHasItsOwnGlobals) {
  const std::string scenario = "subject.a --incast 600 --size 1KB";
  EXPECT_EQ(sim(scenario)["counters"]["FIRST_EVENTS"], 600);
  EXPECT_EQ(sim(scenario + " --set nic.shared_program=on")["counters"]["FIRST_EVENTS"], 1);
}

TEST_F(Algorithms, NeitherSharingNorTheEngineChangesTheResults) {
  const std::string line = "sim dcqcn rtt --incast 4 --duration 1ms --csv - ";
  Command interpreted = command(line + "--set nic.shared_program=off");
  interpreted.environment["SOFTDPA_ENGINE"] = "interpreter";
  const std::string table = pcc(line).out;
  EXPECT_THAT(table, HasSubstr("\nrtt,3,3,4,"));
  EXPECT_EQ(run(interpreted).out, table);
}

TEST_F(Algorithms, AFlowThatDoesNotNegotiateGetsDcqcn) {
  const Json results = sim("subject.a --set traffic.ece=off --param RATE=1000 --duration 2ms");
  EXPECT_EQ(results["counters"]["PACKETS"], 0);
  EXPECT_GT(results["total_goodput_gbps"], 80);
  EXPECT_LT(results["queue_max_bytes"], 2 * MiB);
}

TEST_F(Algorithms, ACrashNamesItsLine) {
  const Outcome outcome = pcc("sim subject.a --param CRASH_AT=5");
  EXPECT_EQ(outcome.status, 66);
  EXPECT_THAT(outcome.err, HasSubstr("error: heap-overflow"));
  EXPECT_THAT(outcome.err, HasSubstr("subject.c:"));
  EXPECT_THAT(outcome.err, HasSubstr("subject crashed on host 0"));
}

TEST_F(Algorithms, SourcesAreCompiledAndMatchTheirBuiltIn) {
  const Json runs =
      sim("samples/hpcc/device.c hpcc --np samples/hpcc/notification.c --probe ifa2 "
          "--duration 1ms")["runs"];
  EXPECT_EQ(runs[0]["algorithm"], "device");
  EXPECT_EQ(runs[0]["flows"], runs[1]["flows"]);
}

TEST_F(Algorithms, TheBuiltInsFillALinkFairlyWithAShortQueue) {
  // The stamps wrap in the middle.
  const Json runs =
      sim("dcqcn rtt hpcc timely --incast 4 --warmup 10ms --duration 20ms "
          "--set nic.clock_start=4280ms")["runs"];
  const double least_gbps[] = {95, 95, 92, 70};
  const double most_queue[] = {550e3, 350e3, 30e3, 1.5e6};
  for (int i = 0; i < 4; ++i) {
    SCOPED_TRACE(runs[i]["algorithm"]);
    EXPECT_GT(runs[i]["total_goodput_gbps"], least_gbps[i]);
    EXPECT_LT(runs[i]["queue_p99_bytes"], most_queue[i]);
    EXPECT_GT(runs[i]["jain_index"], 0.95);
    EXPECT_EQ(runs[i]["drops"], 0);
  }
}

TEST_F(Algorithms, HpccFindsABottleneckInsideTheFabric) {
  const Json results =
      sim("hpcc --topology dumbbell:2 --incast 2 --set traffic.to=2-3 --warmup 1ms "
          "--duration 3ms --set topology.fabric_link=40G");
  EXPECT_NEAR(results["total_goodput_gbps"], 37.5, 1.5);
  EXPECT_LT(results["queue_p99_bytes"], 20'000);
}

TEST_F(Algorithms, DcqcnMakesTwoFlowsEqualUnlessItsParametersAreTheRejectedOnes) {
  const std::string scenario =
      "dcqcn -s samples/scenarios/dcqcn_fairness.yaml --warmup 60ms --duration 100ms";
  const Json good = sim(scenario);
  EXPECT_NEAR(goodput(good, 0), goodput(good, 1), 3);
  EXPECT_GT(good["links"][0]["throughput_gbps"], 39);
  const Json bad = sim(scenario +
                       " --param RATE_PERIOD=1500000 --param BYTE_PERIOD=150000 --param "
                       "G=4096 --set switch.ecn_min=40KB --set switch.ecn_max=40KB");
  EXPECT_LT(bad["jain_index"], 0.9);
}

TEST_F(Algorithms, DcqcnSparesTheVictimOfPfc) {
  const Json runs =
      sim("none dcqcn -s samples/scenarios/dcqcn_victim.yaml --warmup 10ms "
          "--duration 20ms --set traffic.1.senders=6")["runs"];
  EXPECT_LT(goodput(runs[0], 0), 10);
  EXPECT_GT(goodput(runs[1], 0), 2 * goodput(runs[0], 0));
}

}  // namespace
}  // namespace softdpa::test
