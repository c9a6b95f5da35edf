// Queue pairs of cards that have only the network in common.
#include "site.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;
using WireLink = OnLoopback;

/// Sends, writes, reads and adds, and checks every byte.
void exchange_data(End& left, End& right, u32 size) {
  right.receive(right.buffer.sge(0, size));
  left.post(WqeOpcode::send, left.buffer.sge(1, size));
  ASSERT_EQ(left.outcome(), Syndrome::none);
  ASSERT_EQ(right.outcome(), Syndrome::none);
  ASSERT_TRUE(left.buffer.part(1, size) == right.buffer.part(0, size));

  left.post(WqeOpcode::write, left.buffer.sge(2, size), right.buffer.sge(5, 0));
  ASSERT_EQ(left.outcome(), Syndrome::none);
  ASSERT_TRUE(left.buffer.part(2, size) == right.buffer.part(5, size));

  const u32 half = size / 2;
  const u32 word = align_up(size + 8, 8);
  const std::vector<u8> old_word = right.buffer.part(word, 8);
  left.post(WqeOpcode::read, left.buffer.sge(0, half), right.buffer.sge(7, 0));
  left.post(WqeOpcode::read, left.buffer.sge(half, size - half), right.buffer.sge(7 + half, 0));
  left.post(WqeOpcode::fetch_add, left.buffer.sge(word, 8), right.buffer.sge(word, 0));
  for (u32 count = 0; count < 3; ++count) ASSERT_EQ(left.outcome(), Syndrome::none);
  ASSERT_TRUE(left.buffer.part(0, size) == right.buffer.part(7, size));
  ASSERT_EQ(left.buffer.part(word, 8), old_word);
}

void exchange_data_of_every_size(Site& here, Site& there, u8 fetches) {
  End left(here.domain(), Service::rc, nullptr, MiB);
  End right(there.domain(1), Service::rc, nullptr, MiB);
  for (const auto& [end, peer] : {std::pair{&left, &right}, {&right, &left}}) {
    nic::QpAttributes attributes = end->towards(*peer);
    attributes.fetches = attributes.served_fetches = fetches;
    attributes.timeout = 20;
    end->qp.connect(attributes);
  }
  for (const u32 size : {0, 1, 1023, 1024, 1025, 40'000, 700'001})
    ASSERT_NO_FATAL_FAILURE(exchange_data(left, right, size)) << size;
}

TEST_F(WireLink, CarriesEveryOperationOverIpv4AndIpv6) {
  ip("address add fd00::1 dev lo");
  for (const auto& [near, far] : {std::pair{"127.0.0.1", "127.0.0.2"}, {"::1", "fd00::1"}}) {
    Site here(near);
    Site there(far);
    exchange_data_of_every_size(here, there, 16);
    EXPECT_EQ(here.counted("dropped") + there.counted("dropped"), 0);
  }
}

TEST_F(WireLink, RecoversFromLossReorderingAndRepeats) {
  Site here("127.0.0.1", 5);
  Site there("127.0.0.2", 5);
  exchange_data_of_every_size(here, there, 1);
  exchange_data_of_every_size(there, here, 3);
}

TEST_F(WireLink, GathersAListAtEveryMtu) {
  Site here("127.0.0.1");
  Site there("127.0.0.2");
  for (u8 log_mtu = 8; log_mtu <= 12; ++log_mtu) {
    End left(here.domain(), Service::rc, nullptr, MiB);
    End right(there.domain(), Service::rc, nullptr, MiB);
    for (const auto& [end, peer] : {std::pair{&left, &right}, {&right, &left}}) {
      nic::QpAttributes attributes = end->towards(*peer);
      attributes.log_mtu = log_mtu;
      end->qp.connect(attributes);
    }
    std::vector<nic::Sge> list;
    std::vector<u8> expected;
    for (const auto& [offset, length] : {std::pair{500'001, 200'003}, {9, 5}, {77, 300'000}}) {
      list.push_back(left.buffer.sge(offset, length));
      std::ranges::copy(left.buffer.part(offset, length), std::back_inserter(expected));
    }
    right.receive(right.buffer.sge(0, MiB));
    left.qp.post(0, {.opcode = WqeOpcode::send, .flags = signaled, .sges = list});
    ASSERT_EQ(right.next().entry.length, expected.size());
    EXPECT_TRUE(right.buffer.part(0, expected.size()) == expected) << int{log_mtu};
  }
  EXPECT_EQ(there.counted("ICRC") + there.counted("malformed"), 0);
}

TEST_F(WireLink, ADatagramTellsWhereItCameFrom) {
  Site here("127.0.0.1");
  Site there("127.0.0.2");
  End end(there.domain(), Service::ud);
  end.qp.connect({.queue_key = 7});
  end.receive(end.buffer.sge(0, 100));
  RawPeer peer("127.0.0.9", there);
  const u8 text[] = "abcde";
  peer.send(peer.datagram({.opcode = opcode_for(Service::ud, {roce::Operation::send}),
                           .dest_qp = end.qp.number(),
                           .source_qp = 77,
                           .key = 7},
                          text));
  EXPECT_EQ(end.next().entry.length, sizeof(roce::Grh) + sizeof text);
  EXPECT_THAT(end.buffer.part(sizeof(roce::Grh), sizeof text), testing::ElementsAreArray(text));
  roce::Grh grh;
  std::copy_n(end.buffer.bytes.begin(), grh.size(), grh.begin());
  EXPECT_EQ(roce::parse_grh(grh).value().source, peer.route.source);
}

TEST_F(WireLink, ADatagramLongerThanThePortsMtuFails) {
  ip("link set lo mtu 1500");
  Site here("127.0.0.1");
  End end(here.domain(), Service::ud);
  end.qp.connect({.queue_key = 7});
  const nic::AddressVector to =
      nic::make_address_vector({here.address(), *card::parse_ip("127.0.0.2")}, 3, 5000, 7);
  for (const u32 length : {1024, 1025}) {
    const nic::Sge data = end.buffer.sge(0, length);
    end.qp.post(
        0, {.opcode = WqeOpcode::send, .flags = signaled, .destination = &to, .sges = {&data, 1}});
    EXPECT_EQ(end.outcome(), length == 1024 ? Syndrome::none : Syndrome::local_length);
  }
}

TEST_F(WireLink, ProcessesShareAnAddressAndOutliveTheOneThatHadThePort) {
  Site here("127.0.0.1");
  Site there("127.0.0.2");
  nic::Nic later(there.environment, there.card, there.home);
  End left(here.domain(), Service::rc, nullptr, 128 * KiB);
  End right(later.new_domain(there.card.functions()[0]), Service::rc, nullptr, 128 * KiB);
  join(left, right);
  exchange_data(left, right, 100'000);
  there.process.reset();
  exchange_data(left, right, 100'000);
}

TEST_F(WireLink, PeersOnOneMachineKeepOffTheNetwork) {
  Site here("127.0.0.1");
  nic::Nic other(here.environment, here.card, here.home);
  End left(here.domain());
  End right(other.new_domain(here.card.functions()[1]));
  join(left, right);
  ip("link set lo down");
  exchange_data(left, right, 9000);
}

TEST_F(WireLink, OpensSocketsOnlyOnTheAddressGiven) {
  const auto sockets = [] { return run({{"ss", "-Hantuw"}}).out; };
  {
    Rig unasked;
    End left(unasked.near);
    End right(unasked.far);
    join(left, right);
    exchange_data(left, right, 100);
    EXPECT_EQ(sockets(), "");
  }
  const Site here("127.0.0.7");
  EXPECT_THAT(sockets(), testing::MatchesRegex("(udp[^\n]* 127.0.0.7:[^\n]*\n){2}"));
  EXPECT_THAT(failure_of([] { Site("127.0.0.7"); }), HasSubstr("port 4791 of 127.0.0.7 is taken"));
}

TEST_F(WireLink, RefusesAnAddressThatCannotBeUsed) {
  for (const auto& [address, reason] : {std::pair{"10.9.9.9", "not an address of this machine"},
                                        {"0.0.0.0", "not an address of this machine"},
                                        {"fe80::1", "link-local"},
                                        {"auto", "no interface but loopback"},
                                        {"10.0.0", "not an IP address"}}) {
    EXPECT_THAT(failure_of([text = address] { Site{text}; }), HasSubstr(reason));
  }
  ip("link set lo mtu 1500");
  EXPECT_EQ(Site("lo").card.functions()[0].log_mtu(), 10);
}

TEST_F(WireLink, SaysWhyNoAnswerCame) {
  ip("link set lo mtu 1500");
  for (const auto& [to, log_mtu, reason] : {std::tuple{"127.0.0.2", 10, "no answer came over"},
                                            {"127.0.0.2", 12, "use a smaller path MTU"},
                                            {"10.0.0.1", 10, "no route"},
                                            {"fd00::1", 10, "same IP version"}}) {
    Site here("127.0.0.1");
    End end(here.domain());
    nic::QpAttributes attributes = end.towards(end);
    attributes.route.destination = *card::parse_ip(to);
    attributes.log_mtu = log_mtu;
    attributes.retries = 0;
    end.qp.connect(attributes);
    end.post(WqeOpcode::send, end.buffer.sge(0, 9000));
    EXPECT_EQ(end.outcome(), Syndrome::retries_exceeded);
    EXPECT_THAT(here.findings().at(0).message, HasSubstr(reason));
  }
}

/// A queue pair that is connected to a RawPeer.
struct FacingRawPeer {
  FacingRawPeer() {
    nic::QpAttributes attributes = end.towards(end);
    attributes.route.destination = peer.route.source;
    attributes.timeout = 0;
    end.qp.connect(attributes);
  }

  roce::Packet write(u32 length) const {
    return {.opcode = opcode_for(Service::rc, {roce::Operation::write}),
            .flags = roce::Packet::ack_request,
            .dest_qp = end.qp.number(),
            .psn = end.towards(end).receive_psn,
            .key = end.buffer.key.key(),
            .total = length,
            .address = end.buffer.address()};
  }

  Site site{"127.0.0.1"};
  RawPeer peer{"127.0.0.2", site};
  End end{site.domain(), Service::rc, nullptr, MiB};
};

TEST_F(WireLink, OnlySoundPacketsFromThePeerCount) {
  FacingRawPeer rig;
  const std::vector<u8> before = rig.end.buffer.snapshot();
  const std::vector<u8> data(100, 0xab);
  const std::vector<u8> good = rig.peer.datagram(rig.write(100), data);

  const RawPeer stranger("127.0.0.3", rig.site);
  stranger.send(stranger.datagram(rig.write(100), data));
  await([&] { return rig.site.counted("not from their QP's peer") == 1; });
  End local(rig.site.domain());
  local.qp.connect(local.towards(rig.end));
  roce::Packet to_local = rig.write(100);
  to_local.dest_qp = local.qp.number();
  rig.peer.send(rig.peer.datagram(to_local, data));
  await([&] { return rig.site.counted("not from their QP's peer") == 2; });

  u64 dropped = 2;
  for (size_t index = 0; index < good.size(); ++index) {
    std::vector<u8> damaged = good;
    damaged[index] ^= 4;
    if (index != 4) rig.peer.send(damaged), ++dropped;  // The CRC leaves that byte out.
    rig.peer.send(std::vector(good.begin(), good.begin() + index));
    ++dropped;
    await([&] { return rig.site.counted("dropped") == dropped; });
  }
  rig.peer.send(rig.peer.datagram(rig.write(2000), std::vector<u8>(2000)));  // Over the MTU.
  await([&] { return rig.site.counted("dropped") == dropped + 1; });
  EXPECT_TRUE(rig.end.buffer.snapshot() == before);

  rig.peer.send(rig.peer.datagram(rig.write(100), data, 0xbeef));
  EXPECT_EQ(rig.peer.next().packet.syndrome, roce::syndrome::ack);
  EXPECT_EQ(rig.end.buffer.part(0, 100), data);
}

TEST_F(WireLink, NothingLeavesOfASegmentWhoseMemoryHasGone) {
  FacingRawPeer rig;
  mprotect(&rig.end.buffer.bytes[8192], 4096, PROT_NONE);
  rig.end.post(WqeOpcode::send, rig.end.buffer.sge(0, 1024));
  rig.end.post(WqeOpcode::send, rig.end.buffer.sge(0, 10'000));
  const u32 first = rig.peer.next().packet.psn;
  // Up to its first repeat.
  EXPECT_EQ(rig.peer.next().packet.psn, first);
  rig.peer.send(
      rig.peer.datagram({.opcode = opcode_for(Service::rc, {roce::Operation::acknowledge}),
                         .syndrome = roce::syndrome::ack,
                         .dest_qp = rig.end.qp.number(),
                         .psn = first}));
  EXPECT_EQ(rig.end.outcome(), Syndrome::none);
  EXPECT_EQ(rig.end.outcome(), Syndrome::local_protection);
}

TEST_F(WireLink, APacketKeepsItsClassAndHopLimitWhateverWentBefore) {
  ip("address add fd00::1 dev lo");
  for (const auto& [near, far] : {std::pair{"127.0.0.1", "127.0.0.2"}, {"::1", "fd00::1"}}) {
    Site site(near);
    RawPeer peer(far, site);
    for (const u8 value : {32, 64, 32}) {
      End end(site.domain(), Service::uc);
      nic::QpAttributes attributes = end.towards(end);
      attributes.route = {site.address(), peer.route.source, 0, value, u8(value + 1)};
      attributes.log_mtu = value == 32 ? 8 : 10;
      end.qp.connect(attributes);
      for (u32 count = 0; count < 12; ++count) {
        end.post(WqeOpcode::send, end.buffer.sge(0, 512));
        const u32 length = std::min(512, 1 << attributes.log_mtu);
        for (u32 done = 0; done < 512; done += length) ASSERT_EQ(peer.next().packet.length, length);
        EXPECT_EQ(peer.last_route.traffic_class, value);
        EXPECT_EQ(peer.last_route.hop_limit, value + 1);
      }
    }
  }
}

TEST_F(WireLink, AMarkedPacketIsAnsweredWithANotice) {
  FacingRawPeer rig;
  rig.peer.route.traffic_class = 3;
  rig.peer.send(rig.peer.datagram(rig.write(0)));
  const roce::Packet notice = rig.peer.next().packet;
  EXPECT_EQ(notice.opcode, roce::congestion_notice);
  EXPECT_EQ(notice.dest_qp, rig.end.qp.number());
}

TEST_F(WireLink, ANoticeHalvesWhatIsInFlight) {
  FacingRawPeer rig;
  rig.peer.send(rig.peer.datagram({roce::congestion_notice, 0, 0, 0, rig.end.qp.number()}));
  await([&] { return rig.site.counted("congestion notices") == 1; });
  rig.end.post(WqeOpcode::send, rig.end.buffer.sge(0, MiB));
  const u32 first = rig.peer.next().packet.psn;
  EXPECT_EQ(rig.peer.last_route.traffic_class, 2) << "it can be marked";
  u32 window = 1;
  while (rig.peer.next().packet.psn != first) ++window;
  EXPECT_EQ(window, 8);
}

}  // namespace
}  // namespace softdpa::test
