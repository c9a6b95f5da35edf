// Real queue pairs under a live algorithm. A loaded machine can only make traffic slower, so times
// are only ever lower bounds, and a rise in speed is shown by finishing what would take minutes.
#include "base/endian.h"
#include "fixture.h"
#include "nic/connection.h"
#include "pcc/live/pacer.h"
#include "runtime/environment.h"
#include "runtime/monitor.h"
#include "runtime/nic.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr u32 message_bytes = 256 * KiB;
constexpr u32 message_packets = message_bytes / KiB;

/// A NIC as the runtime makes it, but a test can say which of its queue pairs have negotiated.
struct PacedNic {
  PacedNic() { nic.set_pacer(&pacer); }

  pcc::CardPacer pacer{runtime::log(), runtime::card(), runtime::home()};
  nic::Nic nic{runtime::environment(), runtime::card(), runtime::home()};
};

struct Stream {
  explicit Stream(PacedNic& own, bool negotiated = true, u32 source = 0)
      : from(own.nic.new_domain(runtime::card().functions()[source]), Service::rc, nullptr,
             message_bytes),
        to(own.nic.new_domain(runtime::card().functions()[1]), Service::rc, nullptr,
           message_bytes) {
    for (auto [end, peer] : {std::pair(&from, &to), std::pair(&to, &from)}) {
      nic::QpAttributes attributes = end->towards(*peer);
      attributes.timeout = 0;  // Nothing is sent twice, however slow the machine.
      end->qp.connect(attributes);
      const nic::Nic::Lock lock(own.nic);
      if (negotiated) own.pacer.negotiate(end->qp.number());
    }
  }

  void post(WqeOpcode opcode = WqeOpcode::write) {
    from.post(opcode, from.buffer.sge(0, message_bytes), to.buffer.sge(0, 0));
  }

  /// Gives the seconds that they took.
  double transfer(u32 messages = 1, WqeOpcode opcode = WqeOpcode::write) {
    const auto start = std::chrono::steady_clock::now();
    for (u32 i = 0; i < messages; ++i) post(opcode);
    for (u32 i = 0; i < messages; ++i) EXPECT_EQ(from.outcome(), Syndrome::none);
    EXPECT_EQ(from.buffer.part(0, message_bytes), to.buffer.part(0, message_bytes));
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  End from;
  End to;
};

void change_port(u32 port, const card::PortSettings& settings) {
  card::StoredSettings::update(runtime::home(),
                               [&](auto& stored) { stored.set_port(port, settings); });
}

/// Less the first packets, and what a sender may make up for.
double least_seconds(u32 messages, double bits_per_second) {
  return 0.95 * 8 * message_bytes * messages / bits_per_second - 0.011;
}

TEST_F(PccHost, AFlowSlowsToTheAlgorithmsRateAndItsEventsAddUp) {
  start();
  set(RATE, 256);
  PacedNic own;
  Stream stream(own);
  EXPECT_GT(stream.transfer(2), least_seconds(2, 200e9 / 4096));
  await([&] {
    return counter(PACKETS) == 2 * message_packets && counter(LAST_SN) == 2 * message_packets - 33;
  });
  EXPECT_NEAR(counter(BYTES), 2 * message_packets * (1024 + 82),
              32 * counter(DOCA_PCC_DEV_EVNT_ROCE_TX));
  EXPECT_EQ(counter(PORT_BYTES), 2 * message_packets * (1024 + 82));
  EXPECT_EQ(counter(LAST_QPN), stream.from.qp.number());
  EXPECT_EQ(counter(FLOWS), 1);
  EXPECT_GT(counter(DOCA_PCC_DEV_EVNT_ROCE_ACK), 0);
  EXPECT_EQ(counter(DOCA_PCC_DEV_EVNT_RTT) + counter(MARKS) + counter(DEFAULT_SLOT_EVENTS), 0);

  set(RATE, 256, 1);
  EXPECT_GT(stream.transfer(1, WqeOpcode::read), least_seconds(1, 200e9 / 4096));
  await([&] { return counter(PACKETS, 1) == message_packets; });
  ppcc({{"cmd_type", 0xd}});
  EXPECT_EQ(counter(BYTES), 0);
}

TEST_F(PccHost, TheConnectionManagerGivesBothEndsTheSlot) {
  start();
  nic::Nic& own = runtime::nic();
  CmEvents passive;
  CmEvents active;
  nic::CmId listener(own, nic::PortSpace::tcp, &passive);
  nic::CmId client(own, nic::PortSpace::tcp, &active);
  End left(own.new_domain(runtime::card().functions()[0]));
  End right(own.new_domain(runtime::card().functions()[0]));
  listener.bind({});
  listener.listen();
  ASSERT_TRUE(client.resolve({left.domain.function->address(), listener.local().port}));
  client.connect({.qp = left.qp.number()});
  const nic::CmEvent request = passive.next();
  right.qp.connect(request.id->qp_attributes());
  request.id->accept({.qp = right.qp.number()});
  active.next();
  left.qp.connect(client.qp_attributes());

  left.post(WqeOpcode::write, left.buffer.sge(0, 8), right.buffer.sge(0, 0));
  right.post(WqeOpcode::write, right.buffer.sge(8, 8), left.buffer.sge(8, 0));
  await([&] { return counter(FLOWS) == 2; });
  EXPECT_EQ(counter(DEFAULT_SLOT_EVENTS), 0);
}

TEST_F(PccHost, AHeldFlowGoesOnWhenItsRateRisesOrTheProcessEnds) {
  doca_pcc* const context = start();
  PacedNic own;
  Stream stream(own);
  set(RATE, 1);
  for (int i = 0; i < 8; ++i) stream.post();
  await([&] { return counter(PACKETS) >= 2; });
  set(RATE, 1 << 20);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(stream.from.outcome(), Syndrome::none);

  set(RATE, 1);
  Stream second(own);
  for (int i = 0; i < 8; ++i) second.post();
  await([&] { return counter(FLOWS) == 2; });
  EXPECT_OK(doca_pcc_stop(context));
  for (int i = 0; i < 8; ++i) EXPECT_EQ(second.from.outcome(), Syndrome::none);
  const nic::Nic::Lock lock(own.nic);
  EXPECT_TRUE(own.pacer.rests());
}

TEST_F(PccHost, AnotherProcessHoldsAFlowUntilItIsKilled) {
  const auto kill_active = start_in_child();
  set(RATE, 1);
  PacedNic own;
  Stream stream(own);
  for (int i = 0; i < 8; ++i) stream.post();
  await([&] { return counter(PACKETS) >= 2; });
  kill_active();
  for (int i = 0; i < 8; ++i) EXPECT_EQ(stream.from.outcome(), Syndrome::none);
}

TEST_F(PccHost, ARunningFlowFollowsItsPortsSpeed) {
  start();
  set(RATE, 1024);
  change_port(0, {.speed = 10'000'000});
  PacedNic own;
  Stream stream(own);
  stream.post();
  await([&] { return counter(PACKETS) >= 1; });
  change_port(0, {});
  EXPECT_EQ(stream.from.outcome(), Syndrome::none);
}

TEST_F(PccHost, APortsSpeedHoldsWithNoPccProcess) {
  PacedNic own;
  Stream stream(own);
  stream.transfer();
  change_port(1, {.speed = 40'000'000});
  EXPECT_GT(stream.transfer(2), least_seconds(2, 40e6));
  start();
  EXPECT_EQ(counter(PORT_GBPS), 200);
  change_port(0, {.speed = 10'000'000'000});
  await([&] { return counter(PORT_GBPS) == 10; });
}

TEST_F(PccHost, MarksComeBackAsCnps) {
  change_port(1, {.ecn_max = 0, .ecn_chance = 250'000});
  start();
  set(RATE, 256);
  must_run("tools/pcc_counters.sh set /dev/mst/mt41692_pciconf0");
  PacedNic own;
  Stream(own).transfer();
  await([&] { return counter(MARKS) > 0; });
  EXPECT_LE(counter(MARKS), message_packets / 4);
  EXPECT_THAT(must_run("tools/doca_pcc_counter query mlx5_0"),
              ContainsRegex("Counter: PCC_CNP_COUNT +Value: [1-9]"));
}

TEST_F(PccHost, AMissingReceiveIsANack) {
  start();
  PacedNic own;
  Stream stream(own);
  stream.from.post(WqeOpcode::send, stream.from.buffer.sge(0, 8));
  await([&] { return counter(DOCA_PCC_DEV_EVNT_ROCE_NACK) > 0; });
  stream.to.receive(stream.to.buffer.sge(0, 8));
  EXPECT_EQ(stream.from.outcome(), Syndrome::none);
  take_reports();
}

TEST_F(PccHost, ProbesAreAnsweredByTheNicOrByANotificationPoint) {
  doca_pcc* const context = create();
  EXPECT_OK(doca_pcc_rp_set_ccmad_remote_sw_handler(context, 0, true));
  EXPECT_OK(doca_pcc_rp_set_ccmad_custom_header_size(context, 0, 1));
  EXPECT_OK(doca_pcc_start(context));
  set(PROBING, 1);
  set(RATE, 2048);
  PacedNic own;
  Stream stream(own);
  const auto until = [&](const auto& condition) {
    await([&] { return stream.transfer(), condition(); });
  };
  until([&] { return counter(DOCA_PCC_DEV_EVNT_RTT) > 0; });
  EXPECT_EQ(counter(LAST_RTT), 3102);
  EXPECT_GT(counter(PROBES_SENT), 0);
  EXPECT_GT(
      ppcc({{"cmd_type", 0xc}, {"cfg_counter_group_en", 1}, {"counter_group_id", 2}}).words[9], 0);

  start(notification);
  until([&] { return swap_big_endian(counter(RESPONSE + 1)) == 0xc0ffee; });
  EXPECT_EQ(counter(LAST_RTT), 3102);
}

TEST_F(PccHost, ANotificationPointCatchesOnlyItsNamespaces) {
  doca_pcc* const reaction = create();
  EXPECT_OK(doca_pcc_set_ifa2_probe_packet_format(reaction, 0));
  EXPECT_OK(doca_pcc_rp_set_ifa2_gns(reaction, 0, 6));
  EXPECT_OK(doca_pcc_rp_set_ifa2_hop_limit(reaction, 0, 9));
  doca_pcc* const responder = create(notification);
  EXPECT_OK(doca_pcc_set_ifa2_probe_packet_format(responder, 0));
  EXPECT_OK(doca_pcc_np_set_ifa2_gns_ignore(responder, 0, 3, 2));
  EXPECT_OK(doca_pcc_start(responder));
  EXPECT_OK(doca_pcc_start(reaction));
  set(PROBING, 1);
  set(RATE, 2048);
  PacedNic own;
  Stream stream(own);
  await([&] { return stream.transfer(), counter(PROBES_SENT) > 1; });
  EXPECT_EQ(counter(DOCA_PCC_DEV_EVNT_RTT), 0);

  EXPECT_OK(doca_pcc_stop(responder));
  EXPECT_OK(doca_pcc_np_set_ifa2_gns_bitmap_mask_sel(responder, 0, 1 << 6));
  EXPECT_OK(doca_pcc_start(responder));
  await([&] { return stream.transfer(), swap_big_endian(counter(RESPONSE + 2)) == 0xff00'0808; });
}

TEST_F(PccHost, QueuePairsCanShareAFlowAndAPfGovernsItsSubfunctions) {
  setenv("SOFTDPA_SIDE", "dpu", 1);
  must_run("bin/mlxconfig -d mlx5_0 -y s ROCE_CC_SHAPER_COALESCE_P1=DEST_IP");
  must_run("bin/mlxfwreset -d mlx5_0 -y r");
  start();
  set(RATE, 512);
  PacedNic own;
  Stream first(own, true, 2);
  Stream second(own);
  EXPECT_GT(first.transfer(), least_seconds(1, 200e9 / 2048));
  second.transfer();
  await([&] { return counter(PACKETS) == 2 * message_packets; });
  EXPECT_EQ(counter(FLOWS), 1);
}

TEST_F(PccHost, FlowsThatBypassTheSlotAreReported) {
  setenv("SOFTDPA_STALL_AFTER", "1000", 1);
  doca_pcc* const context = start();
  PacedNic own;
  Stream plain(own, false);
  const auto look = [] {
    for (int i = 0; i < 3; ++i) runtime::monitor().look(2000s);
    return take_reports();
  };
  EXPECT_EQ(look(), "");
  plain.transfer();
  await([&] { return counter(DEFAULT_SLOT_EVENTS) > 0; });
  EXPECT_THAT(look(),
              ContainsRegex("warning: pcc-slot-unused: .*from mlx5_0 to 127.0.0.2.*rdma_cm"));
  EXPECT_OK(doca_pcc_stop(context));

  EXPECT_OK(doca_pcc_start(context));
  plain.transfer();
  Stream(own).transfer();
  await([&] { return counter(PACKETS) > 0; });
  EXPECT_EQ(look(), "");
}

TEST_F(PccHost, ADisabledSlotIsReportedAtTheStop) {
  setenv("SOFTDPA_STALL_AFTER", "1000", 1);
  doca_pcc* const context = start();
  ppcc({{"cmd_type", 2}});
  PacedNic own;
  Stream(own).transfer();
  await([&] { return counter(DEFAULT_SLOT_EVENTS) > 0; });
  EXPECT_OK(doca_pcc_stop(context));
  EXPECT_THAT(take_reports(), ContainsRegex("pcc-slot-unused.*enable a slot"));
}

TEST_F(PccHost, AFaultInTheAlgorithmEndsItAndFreesTheFlows) {
  doca_pcc* const context = start();
  set(BEHAVIOUR, OVERFLOW_CONTEXT);
  PacedNic own;
  Stream(own).transfer();
  EXPECT_OK(doca_pcc_wait(context, -1));
  EXPECT_EQ(state_of(context), DOCA_PCC_PS_ERROR);
  EXPECT_THAT(take_reports(),
              ContainsRegex("error: heap-overflow.*reaction.c:.*the flow's context"));
}

TEST_F(PccHost, TheSampleBuildsAndStandsBy) {
  start();
  const UserProgram sample;
  sample.must({"meson", "setup", "--werror", "build", in_prefix("samples/doca_pcc")});
  sample.must({"ninja", "-C", "build"});
  EXPECT_EQ(sample.must({"build/doca_pcc_run", "hpcc", "-w", "1"}), "hpcc is on standby\n");
}

}  // namespace
}  // namespace softdpa::test
