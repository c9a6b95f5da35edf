#include "nic/connection.h"

#include "rig.h"

namespace softdpa::test {
namespace {

using Kind = nic::CmEvent::Kind;

struct Manager : testing::Test, Rig {
  Manager() {
    listener.bind({});
    listener.listen();
    address = {card::mapped_gid(near.function->ipv4), listener.local().port};
  }
  CmEvents passive;
  CmEvents active;
  nic::CmId listener{second, nic::PortSpace::tcp, &passive};
  nic::CmId client{first, nic::PortSpace::tcp, &active};
  nic::Endpoint address;
};

TEST_F(Manager, ConnectsQueuePairsAndPartsThem) {
  const u8 hello[] = {1, 2, 3};
  End left(near);
  ASSERT_TRUE(client.resolve(address));
  client.connect({.qp = left.qp.number(), .initiator_depth = 3, .private_data = hello});
  nic::CmEvent request = passive.next();
  EXPECT_THAT(std::span(request.message.private_data).first(4), testing::ElementsAre(1, 2, 3, 0));
  EXPECT_EQ(request.id->peer().port, client.local().port);
  EXPECT_EQ(request.id->qp_attributes().served_fetches, 3);

  End right(second.new_domain(*request.id->function()));
  right.qp.connect(request.id->qp_attributes());
  request.id->accept({.qp = right.qp.number()});
  EXPECT_EQ(active.next().kind, Kind::response);
  left.qp.connect(client.qp_attributes());
  client.establish();
  request.id->set_sink(&passive);
  EXPECT_EQ(passive.next().kind, Kind::established);

  left.post(WqeOpcode::read, left.buffer.sge(0, 9000), right.buffer.sge(0, 0));
  EXPECT_EQ(left.outcome(), Syndrome::none);
  EXPECT_EQ(left.buffer.part(0, 9000), right.buffer.part(0, 9000));
  request.id.reset();
  EXPECT_EQ(active.next().kind, Kind::disconnected);
}

TEST_F(Manager, RejectsWithTheUsersData) {
  const u8 why[] = {9};
  client.resolve(address);
  client.connect({});
  passive.next().id->reject(why);
  const nic::CmEvent event = active.next();
  EXPECT_EQ(event.kind, Kind::rejected);
  EXPECT_EQ(event.message.reason, nic::reject_by_user);
  EXPECT_EQ(event.message.private_data.at(0), 9);
}

TEST_F(Manager, FindsAListenerThatComesALittleLate) {
  nic::CmId late(second, nic::PortSpace::tcp, &passive);
  late.bind({address.address, 1});
  client.resolve(late.local());
  client.connect({});
  late.listen();
  EXPECT_EQ(passive.next().kind, Kind::request);
}

TEST_F(Manager, APortHasOneOwnerAndAnEmptyOneRejects) {
  EXPECT_THAT(failure_of([&] { client.bind(address); }), testing::HasSubstr("is in use"));
  EXPECT_FALSE(client.resolve({card::mapped_gid({192, 0, 2, 1}), 1}));
  client.resolve({address.address, 1});
  client.connect({});
  EXPECT_EQ(active.next().message.reason, nic::reject_no_listener);
}

}  // namespace
}  // namespace softdpa::test
