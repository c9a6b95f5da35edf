// The live model in virtual time, with senders that follow their rates perfectly.
#include <gmock/gmock.h>

#include "apps.h"
#include "dpa/app.h"
#include "pcc/live/network.h"
#include "support/environment.h"

namespace softdpa {
namespace {

struct PccNetwork : testing::Test, pcc::Surroundings, pcc::Responder {
  static constexpr Nanoseconds stretch = std::chrono::microseconds(500);
  static constexpr u32 packet = 1106;

  u64 port_speed(u32 port) const override { return ports.at(port).speed; }
  u64 sent_bytes(u32 /*port*/) const override { return 0; }
  u64 received_bytes(u32 /*port*/) const override { return 0; }
  void print(u32 /*rank*/, std::string_view /*text*/) override {}
  std::optional<pcc::Response> answer(pcc::Probe probe, u8 /*format_slot*/) override {
    last_hop = probe.hops[0];
    return pcc::stamp_response(probe.sent_ns, 0, 0);
  }

  void add_flow(bool negotiated) {
    flows.push_back(
        {.source = card.functions().data(), .destination_port = 1, .negotiated = negotiated});
    running.push_back(&flows.back());
  }
  void play(u32 stretches, u32 steps = 100) {
    for (; stretches != 0; --stretches, now += stretch) {
      for (pcc::LiveFlow& flow : flows) {
        u64& credit = credits[&flow];
        credit += ports[0].speed / 8 / 2000 * flow.granted / pcc::max_rate;
        const u32 packets = credit / packet;
        credit %= packet;
        flow.traffic = {.bytes = u64{packets} * packet, .packets = packets, .held = true};
      }
      network.play(running, now, now + stretch, steps);
    }
  }
  pcc::Slot& slot() { return point.slots().at(0, 0); }

  test::TestEnvironment test;
  card::Card card{test.settings};
  dpa::Machine machine{test.environment, card};
  pcc::Ports ports{{{.speed = 10'000'000'000}, {.speed = 10'000'000'000}}};
  pcc::ReactionPoint point{machine, dpa::App(reaction_O2).image(), *this};
  pcc::ModelClock clock{test.clock};
  std::unique_ptr<pcc::BoardContents> board = std::make_unique<pcc::BoardContents>();
  pcc::Network network{point, *this, ports, clock, *board};
  std::deque<pcc::LiveFlow> flows;
  std::vector<pcc::LiveFlow*> running;
  std::map<const pcc::LiveFlow*, u64> credits;
  Nanoseconds now{1'000'003};
  pcc::Hop last_hop;
};

TEST_F(PccNetwork, AQueueGrowsByTheOverloadAndShowsInTheRoundTrip) {
  ports[1] = {.speed = 8'000'000'000, .queue = 600'000};
  slot().parameters[PROBING] = 1;
  add_flow(true);
  play(2);
  EXPECT_NEAR(network.queued_bytes(1), 2e9 / 8 * 1e-3, 1);
  EXPECT_EQ(network.queued_bytes(0), 0);
  play(8);
  EXPECT_EQ(network.queued_bytes(1), 600'000);
  EXPECT_EQ(last_hop.queue_bytes, 600'000);
  EXPECT_EQ(slot().counters[LAST_RTT], 600'000 + 3102);

  slot().parameters[RATE] = pcc::max_rate / 2;
  play(6);
  EXPECT_EQ(flows[0].granted, pcc::max_rate / 2);
  EXPECT_EQ(slot().counters[LAST_RTT], 3102);
}

TEST_F(PccNetwork, AFixedShareOfPacketsIsMarked) {
  ports[0].ecn_max = 0;
  ports[0].ecn_chance = 20'000;
  add_flow(true);
  play(20);
  EXPECT_NEAR(slot().counters[MARKS], 0.02 * slot().counters[PACKETS], 2);
}

TEST_F(PccNetwork, TheBuiltInAlgorithmSharesAPort) {
  add_flow(false);
  play(20);
  add_flow(false);
  play(800);
  std::array<double, 2> shares{};
  double queued = 0;
  for (int i = 0; i < 200; ++i) {
    play(1);
    for (int flow = 0; flow < 2; ++flow)
      shares[flow] += flows[flow].granted / 200.0 / pcc::max_rate;
    queued += network.queued_bytes(0) / 200;
  }
  EXPECT_NEAR(shares[0], 0.5, 0.05);
  EXPECT_NEAR(shares[1], 0.5, 0.05);
  EXPECT_LT(queued, 200'000);
}

}  // namespace
}  // namespace softdpa
