// The connection manager between machines.
#include "site.h"

namespace softdpa::test {
namespace {

using roce::CmKind;
using Kind = nic::CmEvent::Kind;
using WireManager = OnLoopback;

struct Listener {
  explicit Listener(nic::Nic& process, const nic::Endpoint& at = {.port = 7000})
      : id(process, nic::PortSpace::tcp, &events) {
    id.bind(at);
    id.listen();
  }
  CmEvents events;
  nic::CmId id;
};

roce::CmMessage request_from(const RawPeer& peer, u32 id) {
  return {.transaction = 99,
          .local_id = id,
          .port_space = static_cast<u16>(nic::PortSpace::tcp),
          .destination_port = 7000,
          .route = peer.route,
          .source_address = peer.route.source,
          .destination_address = peer.route.destination};
}

TEST_F(WireManager, ConnectsAndPartsThoughAThirdIsLost) {
  Site here("127.0.0.1", 30);
  Site there("127.0.0.2", 30);
  nic::Nic second(there.environment, there.card, there.home);  // It has not got the port.
  Listener listener(second);
  for (u32 round = 0; round < 8; ++round) {
    CmEvents active;
    CmEvents passive;
    nic::CmId client(*here.process, nic::PortSpace::tcp, &active);
    ASSERT_TRUE(client.resolve({there.address(), 7000}));
    const u8 hello[] = {u8(round)};
    client.connect({.qp = 5, .private_data = hello});
    nic::CmEvent request = listener.events.next();
    // A repeat can come after its connection has gone.
    while (request.message.private_data.at(0) != round) request = listener.events.next();
    EXPECT_EQ(request.id->peer().address, here.address());
    request.id->set_sink(&passive);
    request.id->accept({.qp = 6});
    ASSERT_EQ(active.next().kind, Kind::response);
    EXPECT_EQ(client.qp_attributes().peer_qp, 6);
    client.establish();
    ASSERT_EQ(passive.next().kind, Kind::established);
    client.disconnect();
    EXPECT_EQ(active.next().kind, Kind::disconnected);
  }
}

TEST_F(WireManager, ARepeatedRequestIsOneConnection) {
  Site site("127.0.0.1");
  Listener listener(*site.process);
  RawPeer peer("127.0.0.2", site);
  peer.send(request_from(peer, 1));
  const nic::CmEvent request = listener.events.next();
  peer.send(request_from(peer, 1));
  EXPECT_EQ(peer.next(CmKind::received).remote_id, 1);
  EXPECT_FALSE(listener.events.queue.try_pop());

  CmEvents events;
  request.id->set_sink(&events);
  request.id->accept({});
  const roce::CmMessage reply = peer.next(CmKind::reply);
  EXPECT_EQ(reply.transaction, 99);
  EXPECT_EQ(peer.next(CmKind::reply).local_id, reply.local_id) << "it is repeated";

  RawPeer stranger("127.0.0.3", site);
  stranger.send(
      roce::CmMessage{.kind = CmKind::disconnect, .local_id = 1, .remote_id = reply.local_id});
  stranger.next(CmKind::disconnected);
  EXPECT_FALSE(events.queue.try_pop());
  peer.send(roce::CmMessage{.kind = CmKind::ready, .local_id = 1, .remote_id = reply.local_id});
  EXPECT_EQ(events.next().kind, Kind::established);
}

TEST_F(WireManager, AListenerWithinTheMachineIsNotThereForTheNetwork) {
  ip("address add 10.0.0.1 dev lo");
  Site site("10.0.0.1");
  RawPeer peer("127.0.0.2", site);
  for (const roce::Gid& address :
       {*card::parse_ip("127.0.0.1"), card::link_local_gid(site.card.functions()[0].mac())}) {
    Listener listener(*site.process, {address, 7000});
    peer.send(request_from(peer, 1));
    EXPECT_EQ(peer.next(CmKind::reject).reason, nic::reject_no_listener);
  }
}

TEST_F(WireManager, AFloodOfRequestsTakesBoundedMemory) {
  Site site("127.0.0.1");
  Listener listener(*site.process);
  RawPeer peer("127.0.0.2", site);
  std::vector<nic::CmEvent> waiting;
  for (u32 id = 1; id <= 1500; ++id) {
    peer.send(request_from(peer, id));
    await([&] {
      if (std::optional event = listener.events.queue.try_pop())
        waiting.push_back(std::move(*event));
      return waiting.size() + site.counted("too many were waiting") == id;
    });
  }
  EXPECT_EQ(waiting.size(), 1024);
  waiting.pop_back();
  peer.send(request_from(peer, 2000));
  EXPECT_EQ(listener.events.next().message.local_id, 2000);
}

TEST_F(WireManager, AnAnsweredLookupNoLongerWaits) {
  Site site("127.0.0.1");
  CmEvents events;
  nic::CmId listener(*site.process, nic::PortSpace::udp, &events);
  listener.bind(nic::Endpoint{.port = 7000});
  listener.listen();
  RawPeer peer("127.0.0.2", site);
  std::vector<nic::CmEvent> kept;
  for (u32 id = 1; id <= 1100; ++id) {
    roce::CmMessage lookup = request_from(peer, id);
    lookup.kind = CmKind::lookup;
    lookup.port_space = static_cast<u16>(nic::PortSpace::udp);
    peer.send(lookup);
    kept.emplace_back(events.next()).id->accept({.qp = 6});
    ASSERT_EQ(peer.next(CmKind::lookup_reply).remote_id, id);
  }
}

}  // namespace
}  // namespace softdpa::test
