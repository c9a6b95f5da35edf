// Programs driven event by event, as the simulator drives them.
#include <gmock/gmock.h>

#include "apps.h"
#include "base/endian.h"
#include "dpa/app.h"
#include "pcc/notification_point.h"
#include "pcc/reaction_point.h"
#include "support/environment.h"

namespace softdpa {
namespace {

using pcc::EventType;
using Change = pcc::ReactionPoint::Change;
using testing::ElementsAre;
using testing::HasSubstr;

struct PccProgram : testing::TestWithParam<std::tuple<const char*, bool>>, pcc::Surroundings {
  PccProgram() { test.settings.engine = std::get<0>(GetParam()); }

  u64 port_speed(u32 port) const override { return port < 2 ? 25'000'000'000 : 0; }
  u64 sent_bytes(u32 port) const override { return (u64{1} << 32) + 1000 + port; }
  u64 received_bytes(u32 /*port*/) const override { return 0; }
  void print(u32 /*rank*/, std::string_view text) override { printed += text; }
  void trace(const pcc::Trace& record) override { traces.push_back(record); }

  pcc::ReactionPoint& start() {
    const dpa::App app(std::get<1>(GetParam()) ? reaction_O2 : reaction_O0);
    return point.emplace(machine, app.image(), *this, pcc::ReactionOptions{3, 1});
  }
  Change set(u32 id, u32 value) { return point->set_parameters(1, 0, id, {&value, 1}); }
  u32 counter(u32 id) { return point->slots().at(1, 0).counters[id]; }

  /// The one finding of an event that meets this behaviour.
  Finding provoke(Behaviour behaviour) {
    start();
    EXPECT_EQ(set(BEHAVIOUR, behaviour), Change::done);
    for (int i = 0; i < 2; ++i) verdict = point->handle(flow, {.port = 1});
    EXPECT_EQ(test.findings().size(), 1);
    return test.findings().at(0);
  }

  test::TestEnvironment test;
  card::Card card{test.settings};
  dpa::Machine machine{test.environment, card};
  std::string printed;
  std::vector<pcc::Trace> traces;
  pcc::FlowContext flow;
  std::optional<pcc::Verdict> verdict;
  std::optional<pcc::ReactionPoint> point;
};

INSTANTIATE_TEST_SUITE_P(Engines, PccProgram,
                         testing::Combine(testing::Values("interpreter", "auto"), testing::Bool()));

TEST_P(PccProgram, DescribesItselfAsItStarts) {
  const pcc::Slots& slots = start().slots();
  EXPECT_EQ(printed, "refused 1 1 1\n");
  ASSERT_EQ(traces.size(), 1);
  EXPECT_THAT(traces[0].arguments, ElementsAre(1, 2, 3, 4, 0xff));
  const pcc::Algorithm& algorithm = *slots.at(1, 0).algorithm;
  EXPECT_EQ(algorithm.id, 0xabcd);
  EXPECT_EQ(algorithm.parameters[FIXED].name(), "FIXED");
  EXPECT_EQ(algorithm.parameters[RATE].min, 1);
  EXPECT_THAT(slots.at(1, 0).parameters, ElementsAre(pcc::max_rate, 0, 0, 7, 0));
  EXPECT_EQ(slots.at(1, 1).algorithm, nullptr);
  EXPECT_EQ(slots.first_enabled(1), 0);
  EXPECT_EQ(counter(PORT_GBPS), 25);
  EXPECT_EQ(slots.at(2, 0).counters[PORT_GBPS], 0);
}

TEST_P(PccProgram, SeesEachEventWithItsFlowsContext) {
  start();
  set(RATE, 1234);
  set(PROBING, 1);
  verdict = point->handle(
      flow, {.port = 1, .probe_sent = true, .qpn = 0x123456, .count = 70000, .bytes = 33});
  EXPECT_EQ(verdict.value().rate, 1234);
  EXPECT_TRUE(verdict.value().wants_probe);
  EXPECT_GT(verdict.value().instructions, 20);
  EXPECT_EQ(counter(LAST_QPN), 0x123456);
  EXPECT_EQ(counter(BYTES), 64);
  EXPECT_EQ(counter(PACKETS), 65535);
  EXPECT_EQ(counter(PROBES_SENT), 1);
  EXPECT_EQ(counter(PORT_BYTES), 1001);
  EXPECT_EQ(flow.custom_header[0], 0xc0ffee);

  point->handle(flow, {.type = EventType::cnp, .port = 1, .sn = 9, .count = 5});
  EXPECT_EQ(counter(MARKS), 5);
  EXPECT_EQ(counter(LAST_SN), 9);
  point->handle(flow, {.type = EventType::rtt,
                       .port = 1,
                       .timestamp = 999,
                       .response = pcc::stamp_response(-4001, 0, 0)});
  EXPECT_EQ(counter(LAST_RTT), 5000);
  EXPECT_EQ(counter(LAST_RANK), 2);
  EXPECT_THAT(point->slots().histograms().at({1, 1}).counts(), ElementsAre(0, 1, 0));
  EXPECT_EQ(counter(FLOWS), 1);

  pcc::FlowContext other;
  point->handle(other, {.port = 1});
  EXPECT_EQ(counter(FLOWS), 2);
  EXPECT_EQ(counter(LAST_RANK), 0);
  point->slots().set_counting(1, 0, false);
  point->handle(other, {.port = 1});
  EXPECT_EQ(counter(DOCA_PCC_DEV_EVNT_ROCE_TX), 2);
  EXPECT_EQ(point->handle(other, {.port = 1, .slot = 9}).value().rate, pcc::max_rate);
  EXPECT_THAT(test.findings(), testing::IsEmpty());
}

TEST_P(PccProgram, GuardsItsParameters) {
  start();
  EXPECT_EQ(set(RATE, 0), Change::out_of_range);
  EXPECT_EQ(set(FIXED, 8), Change::read_only);
  EXPECT_EQ(set(PARAMETER_COUNT, 0), Change::no_such_parameter);
  EXPECT_EQ(set(-1, 0), Change::no_such_parameter);
  EXPECT_EQ(set(BEHAVIOUR, 100), Change::refused);
  EXPECT_EQ(set(DROPPED, 1), Change::not_stored);
  EXPECT_EQ(point->set_parameters(1, 0, 0, std::array<u32, 5>{5, 0, 1, 7, 0}), Change::done);
  EXPECT_THAT(point->slots().at(1, 0).parameters, ElementsAre(5, 0, 1, 7, 0));
  EXPECT_EQ(point->slots().at(0, 0).parameters[RATE], pcc::max_rate);
}

TEST_P(PccProgram, AContextThatIsTooBigIsAnError) {
  const Finding finding = provoke(OVERFLOW_CONTEXT);
  EXPECT_EQ(finding.rule, Rule::heap_overflow);
  EXPECT_THAT(finding.advice, HasSubstr("48 bytes"));
  EXPECT_EQ(finding.details.at(0).frame.function, "misbehave");
  EXPECT_FALSE(verdict);
}

TEST_P(PccProgram, AMissingRateIsClampedAndToldOnce) {
  EXPECT_EQ(provoke(GIVE_NO_RATE).rule, Rule::pcc_bad_rate);
  EXPECT_EQ(verdict.value().rate, 1);
}

TEST_P(PccProgram, SamplingBeforeChoosingCountersIsFatal) {
  EXPECT_EQ(provoke(SAMPLE_TOO_EARLY).rule, Rule::pcc_bad_counter);
  EXPECT_TRUE(point->has_crashed());
}

TEST_P(PccProgram, AnUnknownCounterIsFatal) {
  EXPECT_THAT(provoke(BAD_COUNTER).message, HasSubstr("0x77"));
}

TEST_P(PccProgram, AHandlerThatNeverReturnsIsFatal) {
  if (std::get<0>(GetParam()) != std::string("auto")) GTEST_SKIP() << "it would take seconds";
  EXPECT_EQ(provoke(NEVER_RETURN).rule, Rule::pcc_handler_stuck);
}

TEST_P(PccProgram, ANotificationPointAnswersFromTheFrame) {
  const isa::Image image = dpa::App(notification).image();
  EXPECT_THAT(test::failure_of([&] { point.emplace(machine, image, *this); }),
              HasSubstr("does not define doca_pcc_dev_user_algo"));

  pcc::NotificationPoint responder(machine, image, *this, {.stamp_bits = 4, .stamp_shift = 8});
  const std::array<pcc::Hop, 2> hops{};
  const u32 header = 0x01020304;
  const pcc::Probe probe{.format = pcc::ProbeFormat::ifa2,
                         .hop_limit = 9,
                         .sent_ns = 5,
                         .arrival_ns = 0x1234,
                         .custom_header = {&header, 1},
                         .hops = hops};
  EXPECT_THAT(responder.answer(probe).value(),
              ElementsAre(0, 0, 0, 5, 1, 2, 3, 4, 0xff, 0, 7, 0x12));
  EXPECT_FALSE(responder.answer({.port = 3}));
  EXPECT_THAT(test.findings(), testing::IsEmpty());
  EXPECT_FALSE(responder.answer({.port = 2}));
  EXPECT_EQ(test.findings().at(0).advice, "a response has 12 bytes");
}

TEST(PccProbe, HasEachSwitchsRecordLastHopFirst) {
  const std::array<pcc::Hop, 2> hops = {
      {{.device = 1},
       {.egress_port = 6, .queue_bytes = 0x12345, .departure_ns = 77, .sent_bytes = 88}}};
  pcc::Frame frame;
  pcc::write_frame({.format = pcc::ProbeFormat::ifa2, .hops = hops}, frame);
  const u8* const record = &frame.bytes.at(frame.l4_offset + 12);
  EXPECT_EQ(record[-2], 0xfc);
  EXPECT_EQ(load_big_endian<u32>(record + 8), 0x8000'0001);
  EXPECT_EQ(load_big_endian<u32>(record + 18), 77);
  EXPECT_EQ(load_big_endian<u16>(record + 22), 0x2345);
  EXPECT_EQ(load_big_endian<u16>(record + 26), 6);
  EXPECT_EQ(load_big_endian<u32>(record + 28), 88);
  EXPECT_EQ(record[32 + 3], 1 << 2);
}

}  // namespace
}  // namespace softdpa
