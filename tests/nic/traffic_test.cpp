// Every byte of every operation, against a model, over each kind of link.
#include "rig.h"

namespace softdpa::test {
namespace {

enum class Way { in_process, shared_memory, bad_network };

class RandomTraffic {
 public:
  RandomTraffic(End& from, End& to, u32 seed, u32 longest)
      : from_(from), to_(to), random_(seed), longest_(longest) {}

  /// Posts a few requests at once, each in a lane of its own in both buffers, and checks them all.
  void round() {
    std::vector<u8> local = from_.buffer.snapshot();
    std::vector<u8> remote = to_.buffer.snapshot();
    meet_target();
    std::vector<nic::SendRequest> requests;
    std::vector<u32> lengths;
    requests.reserve(lanes);
    for (u32 lane = 0; lane < lanes; ++lane) {
      requests.push_back(
          post(lane, &local[Buffer::margin], &remote[Buffer::margin], lengths.emplace_back()));
    }
    for (u32 lane = 0; lane < lanes; ++lane) {
      const nic::Completion done = from_.next();
      ASSERT_EQ(done.entry.syndrome(), Syndrome::none);
      ASSERT_EQ(done.id, lane);
      ASSERT_EQ(done.entry.wqe_opcode(), requests[lane].opcode);
      if (!uses_receive(requests[lane].opcode)) continue;
      const nic::Completion arrived = to_.next();
      ASSERT_EQ(arrived.id, lane);
      ASSERT_EQ(arrived.entry.length, lengths[lane]);
      ASSERT_EQ(arrived.entry.immediate,
                requests[lane].opcode == WqeOpcode::send ? 0 : requests[lane].immediate);
    }
    meet_target();
    ASSERT_TRUE(local == from_.buffer.snapshot());
    ASSERT_TRUE(remote == to_.buffer.snapshot());
  }

  static constexpr u32 lanes = 6;
  static constexpr u32 slack = 1024;

 private:
  static bool uses_receive(WqeOpcode opcode) {
    return opcode >= WqeOpcode::write_immediate && opcode <= WqeOpcode::send_immediate;
  }

  /// ThreadSanitizer cannot see the order that a shared ring gives, since each end maps it at its
  /// own address. Taking the target NIC's lock shows it the same order.
  void meet_target() { to_.qp.queue().counts(); }

  u32 below(u32 bound) { return random_() % bound; }

  /// Up to four pieces with gaps between them.
  std::vector<nic::Sge> scatter(const Buffer& buffer, u32 offset, u32 length) {
    std::vector<nic::Sge> list;
    for (u32 pieces = 1 + below(4); pieces > 0; --pieces) {
      const u32 piece = pieces == 1 ? length : below(length + 1);
      list.push_back(buffer.sge(offset += below(64), piece));
      offset += piece;
      length -= piece;
    }
    return list;
  }

  static std::vector<u8> gather(const u8* model, const Buffer& buffer,
                                const std::vector<nic::Sge>& list) {
    std::vector<u8> data;
    for (const nic::Sge& sge : list) {
      const u8* const start = model + (sge.address - buffer.address());
      data.insert(data.end(), start, start + sge.length);
    }
    return data;
  }

  static void store(u8* model, const Buffer& buffer, const std::vector<nic::Sge>& list,
                    const u8* data) {
    for (const nic::Sge& sge : list) {
      std::copy_n(std::exchange(data, data + sge.length), sge.length,
                  model + (sge.address - buffer.address()));
    }
  }

  nic::SendRequest post(u32 lane, u8* local, u8* remote, u32& length) {
    constexpr WqeOpcode opcodes[] = {
        WqeOpcode::send, WqeOpcode::send_immediate, WqeOpcode::write,    WqeOpcode::write_immediate,
        WqeOpcode::read, WqeOpcode::compare_swap,   WqeOpcode::fetch_add};
    const u32 sizes[] = {below(20), below(100), 1023 + below(3), below(longest_), longest_};
    const u32 start = lane * (longest_ + slack);
    const u32 target = start + 8 * below(16);
    nic::SendRequest request{.opcode = opcodes[below(7)],
                             .flags = signaled,
                             .immediate = below(~0U),
                             .key = to_.buffer.key.key(),
                             .address = to_.buffer.address(target)};
    const bool atomic = request.opcode >= WqeOpcode::compare_swap;
    length = atomic ? 8 : sizes[below(5)];
    const std::vector<nic::Sge> sges =
        atomic ? std::vector{from_.buffer.sge(start + 3, 8)} : scatter(from_.buffer, start, length);
    const std::vector<u8> data = gather(local, from_.buffer, sges);
    request.sges = sges;

    std::vector<nic::Sge> landing{to_.buffer.sge(target, length)};
    if (request.opcode == WqeOpcode::send || request.opcode == WqeOpcode::send_immediate)
      landing = scatter(to_.buffer, start, length);
    if (request.opcode >= WqeOpcode::read) {
      store(local, from_.buffer, sges, remote + target);
    } else {
      store(remote, to_.buffer, landing, data.data());
      if (length <= 200 && below(2) == 0)
        request = {request.opcode, signaled,        {}, request.immediate,
                   request.key,    request.address, 0,  0,
                   nullptr,        nullptr,         {}, data};
    }
    if (atomic) {
      u64& word = *reinterpret_cast<u64*>(remote + target);
      request.operand = u64{random_()} << 30;
      request.compare = word + below(2);
      word = request.opcode == WqeOpcode::fetch_add ? word + request.operand
             : word == request.compare              ? request.operand
                                                    : word;
    }
    EXPECT_EQ(from_.qp.post(lane, request), Status::ok);
    // Only now, so that the message often finds no receive at first.
    if (uses_receive(request.opcode)) {
      EXPECT_EQ(to_.qp.post_receive(lane, landing), Status::ok);
    }
    return request;
  }

  End& from_;
  End& to_;
  std::minstd_rand random_;
  u32 longest_;
};

class Traffic : public testing::TestWithParam<Way> {};

TEST_P(Traffic, MovesEveryByteAndNoOtherBothWaysAtOnce) {
  const bool bad = GetParam() == Way::bad_network;
  Rig rig([&](Settings& settings) {
    if (!bad) return;
    settings.link_loss = settings.link_duplicate = settings.link_reorder = 5;
    settings.link_delay = 20;
  });
  const u32 longest = bad ? 6000 : 200'000;
  const auto work = [&](const nic::ProtectionDomain& near, const nic::ProtectionDomain& far,
                        u32 seed) {
    const u32 size = RandomTraffic::lanes * (longest + RandomTraffic::slack);
    End from(near, Service::rc, nullptr, size);
    End to(GetParam() == Way::in_process ? near : far, Service::rc, nullptr, size);
    nic::QpAttributes attributes = from.towards(to);
    attributes.patience = 60s;
    from.qp.connect(attributes);
    to.qp.connect(to.towards(from));
    RandomTraffic traffic(from, to, seed, longest);
    for (u32 round = 0; round < 40 && !HasFailure(); ++round) traffic.round();
  };
  std::thread other(work, rig.far, rig.near, 1);
  work(rig.near, rig.far, 2);
  other.join();
  EXPECT_EQ(rig.notes(), "");
}

INSTANTIATE_TEST_SUITE_P(Links, Traffic,
                         testing::Values(Way::in_process, Way::shared_memory, Way::bad_network));

TEST_F(Connected, AFenceWaitsForTheReadBeforeIt) {
  const std::vector<u8> expected = right.buffer.part(0, 5000);
  const nic::Sge local = left.buffer.sge(0, 5000);
  {
    nic::HostQp::Batch batch(left.qp);
    batch.add(1, {.opcode = WqeOpcode::read,
                  .key = right.buffer.key.key(),
                  .address = right.buffer.address(),
                  .sges = {&local, 1}});
    batch.add(
        2,
        {.opcode = WqeOpcode::send, .flags = signaled | nic::wqe_flag::fence, .sges = {&local, 1}});
    batch.commit();
  }
  right.receive(right.buffer.sge(8000, 5000));
  EXPECT_EQ(left.next().id, 2);
  right.next();
  EXPECT_EQ(right.buffer.part(8000, 5000), expected);
}

TEST(Unreliable, ConnectionsDropWhatFindsNoReceive) {
  Rig rig;
  End left(rig.near, Service::uc);
  End right(rig.near, Service::uc);
  join(left, right);
  left.post(WqeOpcode::send, left.buffer.sge(0, 10));
  right.receive(right.buffer.sge(0, 5000));
  left.post(WqeOpcode::write, left.buffer.sge(0, 3000), right.buffer.sge(6000, 0));
  left.post(WqeOpcode::send, left.buffer.sge(7, 4000));
  EXPECT_EQ(right.next().entry.length, 4000);
  EXPECT_EQ(right.buffer.part(0, 4000), left.buffer.part(7, 4000));
  EXPECT_EQ(right.buffer.part(6000, 3000), left.buffer.part(0, 3000));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(left.outcome(), Syndrome::none);
}

TEST(Unreliable, DatagramsCarryTheirRouteAndNeedTheQueueKey) {
  Rig rig;
  End left(rig.near, Service::ud);
  End right(rig.far, Service::ud);
  join(left, right);
  const roce::Route route = left.towards(right).route;
  const auto send = [&](u32 queue_key, u32 length) {
    const nic::AddressVector to = nic::make_address_vector(route, 3, right.qp.number(), queue_key);
    const nic::Sge data = left.buffer.sge(0, length);
    left.qp.post(
        0, {.opcode = WqeOpcode::send, .flags = signaled, .destination = &to, .sges = {&data, 1}});
    return left.outcome();
  };
  right.receive(right.buffer.sge(0, 5000));
  EXPECT_EQ(send(8, 1), Syndrome::none);
  EXPECT_EQ(send(7, 4096), Syndrome::none);
  const nic::Cqe entry = right.next().entry;
  EXPECT_EQ(entry.length, 40 + 4096);
  EXPECT_EQ(entry.source_qp(), left.qp.number());
  EXPECT_EQ(right.buffer.part(40, 4096), left.buffer.part(0, 4096));
  EXPECT_EQ(
      roce::parse_grh(*reinterpret_cast<roce::Grh*>(right.buffer.bytes.data())).value().source,
      route.source);

  EXPECT_EQ(send(7, 4097), Syndrome::local_length);
  EXPECT_EQ(left.state(), nic::QpState::send_error);
  left.qp.modify(nic::QpState::ready_to_send, left.towards(right));
  EXPECT_EQ(send(7, 1), Syndrome::none);
}

TEST(SharedReceives, ServeSeveralQueuePairsLapAfterLapAndTellOfTheirLimit) {
  Rig rig;
  Events events;
  Buffer pool(rig.far, 300);
  nic::HostRq shared(rig.far, 3, 1, &events);
  End senders[] = {End(rig.near), End(rig.near)};
  End receivers[] = {End(rig.far, Service::rc, &shared), End(rig.far, Service::rc, &shared)};
  const auto offer = [&](u32 slot) {
    const nic::Sge sge = pool.sge(slot * 100, 100);
    return shared.post(slot, {&sge, 1});
  };
  for (const u32 side : {0, 1}) join(senders[side], receivers[side]);
  for (const u32 slot : {0, 1, 2}) ASSERT_EQ(offer(slot), Status::ok);
  EXPECT_EQ(offer(0), Status::full);
  shared.queue().set_limit(2);

  for (u32 lap = 0; lap < 10; ++lap) {
    for (End& sender : senders) sender.post(WqeOpcode::send, sender.buffer.sge(lap, 100));
    for (End& sender : senders) sender.next();
    for (const u32 side : {1, 0}) {  // Not in the order in which they were taken.
      const u32 slot = receivers[side].next().id;
      ASSERT_EQ(pool.part(slot * 100, 100), senders[side].buffer.part(lap, 100));
      ASSERT_EQ(offer(slot), Status::ok);
    }
  }
  EXPECT_EQ(events.next(), nic::Event::srq_limit);
  EXPECT_FALSE(events.queue.try_pop());
  receivers[0].qp.modify(nic::QpState::error, {});
  EXPECT_EQ(receivers[0].events.next(), nic::Event::qp_last_receive);
  EXPECT_EQ(shared.queue().counts().available, 3);
}

}  // namespace
}  // namespace softdpa::test
