// RAW_PACKET queue pairs and ibv_create_flow.
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "rig.h"

namespace softdpa::test {
namespace {

using RawVerbs = Cabled;
using Processes = InRun;

ibv_flow_spec_tcp_udp to_port(u16 port, ibv_flow_spec_type type = IBV_FLOW_SPEC_UDP) {
  return {.type = type, .val = {.dst_port = htons(port)}, .mask = {.dst_port = 0xffff}};
}

TEST_F(RawVerbs, FramesArriveWholeAndInOrder) {
  RawQp receiver(adapter, 4);
  receiver.flow();
  for (const Bytes& frame : numbered_frames(70)) {
    ASSERT_EQ(sender.send(frame, frame.size() % 3 == 0 ? IBV_SEND_INLINE : 0), IBV_WC_SUCCESS);
    ASSERT_THAT(receiver.take(), ElementsAre(frame));
  }
  EXPECT_EQ(receiver.last.qp_num, receiver.qp->qp_num);
  EXPECT_THAT(drops(), IsEmpty());
}

TEST_F(RawVerbs, ChecksumsAreFilledInAndChecked) {
  RawQp receiver(adapter);
  receiver.flow();
  for (Packet packet : {Packet{}, Packet{.protocol = IPPROTO_TCP}, Packet{.vlan = 7},
                        Packet{.from = "fd00::1", .to = "fd00::2"},
                        Packet{.from = "fd00::1", .to = "fd00::2", .protocol = IPPROTO_TCP}}) {
    const Bytes sound = Writer().add(packet.frame()).put(0x010203, 3).bytes;  // With padding.
    packet.checksums = false;
    sender.send(Writer().add(packet.frame()).put(0x010203, 3).bytes, IBV_SEND_IP_CSUM);
    EXPECT_THAT(receiver.take(), ElementsAre(sound));
    EXPECT_EQ(receiver.last.wc_flags, packet.from == "10.0.0.1" ? IBV_WC_IP_CSUM_OK : 0);
  }
  for (const size_t damaged : {22, 50}) {
    Bytes frame = Packet().frame();
    frame[damaged] ^= 1;
    sender.send(frame);
    EXPECT_THAT(receiver.take(), ElementsAre(frame));
    EXPECT_EQ(receiver.last.wc_flags, 0U);
  }
}

TEST_F(RawVerbs, TheBestFlowTakesTheFrame) {
  RawQp by_port(adapter), by_subnet(adapter), by_vlan(adapter), by_ipv6(adapter),
      multicast(adapter), rest(adapter);
  by_subnet.flow({.priority = 2}, ibv_flow_spec_ipv4{.type = IBV_FLOW_SPEC_IPV4,
                                                     .val = {.src_ip = htonl(0x0a010000)},
                                                     .mask = {.src_ip = htonl(0xffff0000)}});
  by_port.flow({.priority = 1}, to_port(53));
  by_vlan.flow({}, ibv_flow_spec_eth{.type = IBV_FLOW_SPEC_ETH,
                                     .val = {.vlan_tag = 0},
                                     .mask = {.vlan_tag = htons(0xfff)}});
  by_ipv6.flow({}, ibv_flow_spec_ipv6{.type = IBV_FLOW_SPEC_IPV6}, to_port(80, IBV_FLOW_SPEC_TCP));
  rest.flow({.type = IBV_FLOW_ATTR_ALL_DEFAULT});
  multicast.flow({.type = IBV_FLOW_ATTR_MC_DEFAULT});
  const std::pair<Packet, RawQp*> cases[] = {
      {{.from = "10.1.2.3", .to_port = 53}, &by_port},
      {{.from = "10.1.2.3", .protocol = IPPROTO_TCP, .to_port = 53}, &by_subnet},
      {{.vlan = 0xe000, .to_port = 53}, &by_vlan},
      {{.vlan = 5}, &rest},
      {{.from = "::1", .to = "::2", .protocol = IPPROTO_TCP, .to_port = 80}, &by_ipv6},
      {{.protocol = IPPROTO_TCP, .to_port = 80}, &rest},
      {{.to_mac = {1, 0, 0x5e, 0, 0, 1}}, &multicast}};
  for (const auto& [packet, wanted] : cases) {
    sender.send(packet.frame());
    for (RawQp* const each : {&by_port, &by_subnet, &by_vlan, &by_ipv6, &multicast, &rest})
      EXPECT_EQ(each->take().size(), each == wanted) << &packet - &cases[0].first;
  }
}

TEST_F(RawVerbs, PortsMatchEvenIfTheIpLengthIsWrong) {
  RawQp receiver(adapter);
  receiver.flow({}, to_port(2000));
  for (Bytes frame : {Packet().frame(), Packet{.from = "::1", .to = "::2"}.frame()}) {
    frame.pop_back();
    sender.send(frame);
    EXPECT_THAT(receiver.take(), ElementsAre(frame));
    EXPECT_EQ(receiver.last.wc_flags, 0U);
  }
}

TEST_F(RawVerbs, SniffersTwinsAndUntrappedFlowsGetCopies) {
  RawQp sniffer(adapter), untrapped(adapter), first(adapter), twin(adapter), worse(adapter);
  sniffer.flow({.type = IBV_FLOW_ATTR_SNIFFER});
  untrapped.flow({.flags = IBV_FLOW_ATTR_FLAGS_DONT_TRAP});
  first.flow({.priority = 1}, to_port(2000));
  twin.flow({.priority = 1}, to_port(2000));
  worse.flow({.priority = 2}, to_port(2000));
  sender.send(Packet().frame());
  for (RawQp* const each : {&sniffer, &untrapped, &first, &twin})
    EXPECT_EQ(each->take().size(), 1U);
  EXPECT_THAT(worse.take(), IsEmpty());
  first.send(Packet().frame());
  EXPECT_EQ(sniffer.take().size(), 1U);
}

TEST_F(RawVerbs, EachDropIsCountedUnderItsReason) {
  RawQp receiver(adapter, 2, 100);
  receiver.flow({}, to_port(2000));
  receiver.flow({}, to_port(9), ibv_flow_spec_action_drop{IBV_FLOW_SPEC_ACTION_DROP});
  sender.send(Packet{.to_port = 1}.frame());
  sender.send(Packet{.to_port = 9}.frame());
  sender.send(Bytes(13));
  sender.send(Bytes(9015));
  for (int i = 0; i < 5; ++i) sender.send(Packet().frame());
  EXPECT_EQ(receiver.take().size(), 2U);
  EXPECT_EQ(
      drops(),
      (Drops{
          {"by a rule", 1}, {"no buffer", 3}, {"no rule", 1}, {"too long", 1}, {"too short", 1}}));

  testing::internal::CaptureStderr();
  sender.send(Packet{.payload = std::string(59, 'x')}.frame());
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("frame of 101 bytes, into receive 2 of 100 bytes"));
  receiver.take();
  EXPECT_EQ(receiver.last.status, IBV_WC_LOC_LEN_ERR);
  EXPECT_EQ(drops()["too long"], 2U);
  sender.send(Packet().frame());
  EXPECT_THAT(receiver.take(), ElementsAre(Packet().frame()));
}

TEST_F(RawVerbs, TagsDoNotCountAgainstTheMtu) {
  RawQp receiver(adapter, 4, 10000);
  receiver.flow();
  const Bytes longest = Packet{.vlan = 1, .payload = std::string(9000 - 28, 'x')}.frame();
  sender.send(longest);
  sender.send(Writer().add(longest).put(0, 1).bytes);
  EXPECT_THAT(receiver.take(), ElementsAre(longest));
  EXPECT_EQ(drops(), (Drops{{"too long", 1}}));
}

TEST_F(RawVerbs, MistakesAreRefused) {
  RawQp receiver(adapter);
  testing::internal::CaptureStderr();
  EXPECT_EQ(receiver.try_flow({}, ibv_flow_spec_esp{.type = IBV_FLOW_SPEC_ESP}), nullptr);
  EXPECT_EQ(errno, EOPNOTSUPP);
  EXPECT_EQ(receiver.try_flow({}, ibv_flow_spec_action_drop{IBV_FLOW_SPEC_ETH}), nullptr);
  EXPECT_EQ(errno, EINVAL);
  receiver.flow();
  EXPECT_EQ(ibv_destroy_qp(receiver.qp), EBUSY);
  ibv_send_wr write{.opcode = IBV_WR_RDMA_WRITE};
  EXPECT_EQ(ibv_post_send(sender.qp, &write, nullptr), EINVAL);

  EXPECT_EQ(sender.send(Packet().frame(), 0, 1), IBV_WC_LOC_PROT_ERR);
  EXPECT_EQ(sender.send(Packet().frame()), IBV_WC_WR_FLUSH_ERR);
  EXPECT_THAT(receiver.take(), IsEmpty());
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("no region is registered"));
}

/// Sends back what it gets on mlx5_0, and tells on `ready` when it is listening.
[[noreturn]] void reflect_for_ever(int ready) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Adapter adapter(0);
  RawQp qp(adapter, 4096);
  qp.flow();
  write_all(ready, "a pipe", "!");
  for (;;) {
    for (const Bytes& frame : qp.await(1)) qp.send(frame);
  }
}

TEST_F(Processes, AStoppedPeerHoldsTheSenderBackAndADeadOneDoesNot) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const pid_t child = fork();
  if (child == 0) reflect_for_ever(ends[1]);
  char byte = 0;
  ASSERT_EQ(read(ends[0], &byte, 1), 1);

  Adapter adapter(1);
  RawQp qp(adapter, 4096);
  qp.flow();
  const std::vector<Bytes> frames = numbered_frames(2000);
  kill(child, SIGSTOP);
  waitpid(child, nullptr, WUNTRACED);
  std::atomic<u32> sent = 0;
  std::thread sending([&] {
    for (const Bytes& frame : frames) sent += qp.send(frame) == IBV_WC_SUCCESS;
  });
  eventually([&] { return sent > 700; });  // The link holds 768.
  kill(child, SIGCONT);
  sending.join();
  EXPECT_EQ(qp.await(frames.size()), frames);
  EXPECT_THAT(drops(), IsEmpty());

  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  eventually([&] { return qp.send(frames[0]) == IBV_WC_SUCCESS && drops()["no rule"] != 0; });
}

}  // namespace
}  // namespace softdpa::test
