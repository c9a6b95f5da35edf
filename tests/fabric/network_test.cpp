// The fabric against closed forms.
#include "simulator.h"

namespace softdpa::test {
namespace {

using Fabric = Simulator;

TEST_F(Fabric, OneFlowTakesItsClosedFormTime) {
  for (const auto& [topology, hops] : {std::pair("star", 2), {"dumbbell", 3}, {"fat-tree", 6}}) {
    for (const auto& [gbps, packets] : {std::pair(25, 1), {100, 300}, {800, 2000}}) {
      const Json flow =
          sim(fmt::format("none --incast 1 --topology {} --link {}G --delay 2us --size {}",
                          topology, gbps, packets * 4096))["flows"][0];
      const double bytes = (packets + hops - 1) * 4178 + hops * 86;
      const double expected = bytes * 8 / gbps / 1000 + 2 * hops * 2;
      EXPECT_NEAR(flow["completion_us"], expected, expected * 0.002) << topology << " " << gbps;
      EXPECT_NEAR(flow["slowdown"], 1, 0.002);
    }
  }
}

TEST_F(Fabric, AFlowThatIsAloneHasNoSlowdownWhateverItsPath) {
  for (const char* size : {"1", "4097", "100001"}) {
    const Json results = sim(fmt::format(
        "none --incast 1 --topology dumbbell --set topology.fabric_link=10G --size {}", size));
    EXPECT_NEAR(results["flows"][0]["slowdown"], 1, 0.002) << size;
  }
}

TEST_F(Fabric, AFixedRateGivesItsGoodput) {
  for (const u32 rate : {1 << 20, 1 << 19, 300'000, 20'000}) {
    const double expected = 100 * efficiency * rate / (1 << 20);
    const Json results =
        sim(fmt::format("subject.a --incast 1 --warmup 1ms --param RATE={}", rate));
    EXPECT_NEAR(goodput(results, 0), expected, expected * 0.005) << rate;
  }
}

TEST_F(Fabric, FlowsOfOneHostKeepTheirRatesWhileTheyShareItsPort) {
  const Json results =
      sim("subject.a --incast 9 --topology star:2 --warmup 1ms --duration 5ms --param RATE=110000");
  const double expected = 100 * efficiency * 110000 / (1 << 20);
  for (int flow = 0; flow < 9; ++flow)
    EXPECT_NEAR(goodput(results, flow), expected, expected * 0.005);
}

TEST_F(Fabric, AQueueGrowsByItsOverload) {
  const Json results = sim("subject.a --incast 3 --param RATE=524288 --duration 2ms --no-pfc");
  const double expected = (150e9 - 100e9) / 8 * 2e-3;
  EXPECT_NEAR(results["queue_max_bytes"], expected, expected * 0.01);
  EXPECT_NEAR(results["queue_p99_bytes"], expected * 0.99, expected * 0.01);
  EXPECT_NEAR(results["links"][0]["queue_p50_bytes"], expected / 2, expected * 0.01);
}

TEST_F(Fabric, AWindowLimitsAFlowToItsBytesInEachRoundTrip) {
  const Json results = sim("none --incast 1 --delay 50us --set nic.window=64KB --duration 50ms");
  // A round trip is that of one packet at best, and of the whole window at worst.
  const auto with = [](int packets) {
    return 65536 * 8 / (200 + (packets * 4178 + 172) * 0.08e-3) / 1000;
  };
  EXPECT_LT(goodput(results, 0), with(2));
  EXPECT_GT(goodput(results, 0), with(17));
}

TEST_F(Fabric, NothingIsDroppedWithPfc) {
  for (const char* scenario :
       {"--incast 64 --size 200KB --buffer 16KB", "--incast 9 --size 2MB --buffer 1MB --delay 20us",
        "--topology fat-tree:4 --all-to-all --incast 12 --size 100KB --buffer 64KB --link 800G",
        "--topology leaf-spine:3x1x4 --poisson 90% --flows 300 --size 30KB --buffer 32KB --mtu "
        "256"}) {
    const Json results = sim(fmt::format("subject.a --param PROBES=1 --probe ifa2 {}", scenario));
    EXPECT_EQ(results["drops"], 0) << scenario;
    EXPECT_GT(results["pause_frames"], 0);
    EXPECT_EQ(results["retransmissions"], 0);
    EXPECT_EQ(results["flows_completed"], results["flow_count"]);
  }
  EXPECT_GT(sim("none --incast 8 --duration 1ms --buffer 1MB --set switch.headroom=8KB")["drops"],
            0);
}

TEST_F(Fabric, GoBackNDeliversEverythingDespiteLoss) {
  for (const char* loss : {"--no-pfc --buffer 200KB", "--loss 1%"}) {
    const Json results = sim(fmt::format("subject.a --incast 3 --size 1MB {}", loss));
    EXPECT_GT(results["drops"], 0);
    EXPECT_GT(results["counters"]["NACKS"], 0);
    EXPECT_GT(results["retransmissions"], 0);
    for (const Json& flow : results["flows"]) {
      EXPECT_EQ(flow["state"], "completed");
      EXPECT_EQ(flow["delivered_bytes"], MiB);
    }
  }
  const Json dead = sim("none --incast 1 --size 1KB --loss 1");
  EXPECT_EQ(dead["flows"][0]["state"], "failed");
  EXPECT_EQ(dead["timeouts"], 8);
}

TEST_F(Fabric, ASlowFlowIsAcknowledgedBeforeItsTimeout) {
  const Json results = sim("subject.a --incast 1 --param RATE=100 --no-pfc --duration 200ms");
  EXPECT_EQ(results["timeouts"], 0);
}

TEST_F(Fabric, APfcDeadlockEndsTheRun) {
  write("ring.yaml", R"(version: 1
switch: {buffer: 32KB}
topology:
  kind: custom
  switches: [a, b, c, d, e]
  links: [[a, b], [b, c], [c, d], [d, e], [e, a], [0, a], [1, b], [2, c], [3, d], [4, e]]
traffic: {kind: incast, from: 0-4, to: [2, 3, 4, 0, 1], size: 10MB}
)");
  EXPECT_EQ(sim("none -s ring.yaml")["flows_failed"], 5);
}

TEST_F(Fabric, MarksFollowTheProbabilityOfTheQueuesDepth) {
  // Each flow keeps 50 packets on their way, so the queue stands still.
  const Json results =
      sim("subject.a --incast 2 --set nic.window=200KB --set switch.ecn_min=100KB --duration 20ms "
          "--set switch.ecn_max=500KB --set switch.ecn_probability=50%");
  const double depth = results["links"][0]["queue_p50_bytes"];
  const double packets = 100e9 * 20e-3 / 8 / 4178;
  EXPECT_NEAR(results["marks"].get<double>() / packets, 0.5 * (depth / 1024 - 100) / 400, 0.02);
  EXPECT_NEAR(results["cnps"], 2 * 20'000 / 50.0, 40);
  EXPECT_NEAR(results["counters"]["CNPS"], results["cnps"], 2);
}

TEST_F(Fabric, EcmpSpreadsFlowsOverTheSpinesByTheSeed) {
  const std::string scenario =
      "none --topology leaf-spine:2x4x16 --incast 16 --duration 200us "
      "--set traffic.to=16-31 --seed ";
  const Json results = sim(scenario + "1");
  EXPECT_GT(results["total_goodput_gbps"], 280);
  EXPECT_LT(results["total_goodput_gbps"], 400);
  EXPECT_NE(results["flows"], sim(scenario + "2")["flows"]);
}

TEST_F(Fabric, ARingAllReduceTakesItsSteps) {
  const Json results = sim("none --topology star:4 --ring-all-reduce --size 1600KB");
  const double step = 101 * 4178 * 0.08e-3 + 2;
  EXPECT_NEAR(results["duration_us"], 6 * step + 2, 6 * step * 0.01);
  EXPECT_EQ(results["flows"][3]["delivered_bytes"], 6 * 400 * KiB);
}

TEST_F(Fabric, PoissonArrivalsOfferTheirLoad) {
  write("sizes.txt", "1000 0\n20000 50\n60000 100\n");
  const Json results = sim("none --poisson 20% --size sizes.txt --duration 4ms");
  EXPECT_NEAR(results["total_goodput_gbps"], 160, 8);
  EXPECT_EQ(results["slowdown_by_size"].size(), 20);
}

TEST_F(Fabric, WhatArrivesAfterAFlowHasStoppedIsNotItsGoodput) {
  const Json results = sim("none --incast 4 --set traffic.lifetime=1ms --duration 2ms");
  EXPECT_NEAR(goodput(results, 0), 25 * efficiency, 0.5);
}

TEST_F(Fabric, StaggeredFlowsComeAndGo) {
  const Json results = sim("none --staggered 3 --set traffic.lifetime=1ms");
  EXPECT_EQ(results["duration_us"], 5000);
  EXPECT_EQ(results["flows"][1]["state"], "stopped");
  EXPECT_NEAR(goodput(results, 1), 100 * efficiency, 0.5);
}

}  // namespace
}  // namespace softdpa::test
