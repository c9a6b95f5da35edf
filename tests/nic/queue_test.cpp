// The queues as the DPA uses them: in another memory, with captured payloads, sinks and waits.
#include <infiniband/mlx5dv.h>

#include <list>

#include "rig.h"

namespace softdpa::test {
namespace {

using nic::QpState;

struct Wakes : nic::CompletionSink {
  void wake() override { ++count; }
  std::atomic<u32> count = 0;
};

/// A memory with addresses of its own, and a queue pair whose rings are in it.
struct DeviceEnd : nic::Memory {
  static constexpr u64 base = u64{1} << 40;

  explicit DeviceEnd(const nic::ProtectionDomain& domain)
      : key(domain, {place(layout.data), sizeof layout.data, nic::access::all}),
        cq(*domain.nic, {.ring = place(layout.completions),
                         .size = 8,
                         .doorbell = place(&layout.doorbell),
                         .sink = &wakes}),
        qp(domain,
           {.send_ring = place(layout.ring), .send_blocks = 2, .send_cq = &cq, .user_index = 77}) {
    nic::clear_completions(layout.completions);
  }
  virtual ~DeviceEnd() = default;

  u8* reach(u64 address, u64, bool) override {
    return address == refused ? nullptr : reinterpret_cast<u8*>(&layout) + (address - base);
  }
  nic::Place place(const void* member) {
    return {this, base + (static_cast<const u8*>(member) - reinterpret_cast<u8*>(&layout))};
  }
  nic::Sge word(u32 index) { return {place(&layout.data[index]).address, 8, key.key()}; }

  void post(const nic::SendRequest& request) {
    producer += write_send(layout.ring, producer, qp.number(), request);
    ASSERT_EQ(qp.ring(producer, nic::Payload::at_doorbell), Status::ok);
  }
  nic::Cqe completion(u32 index) {
    await([&] { return nic::completion_at(layout.completions, index) != nullptr; });
    return *nic::completion_at(layout.completions, index);
  }
  void connect(End& peer) {
    nic::QpAttributes attributes = peer.towards(peer);
    qp.connect(attributes);
    attributes.peer_qp = qp.number();
    peer.qp.connect(attributes);
  }

  struct {
    u8 ring[2 * nic::block_size];
    nic::Cqe completions[8];
    nic::DoorbellRecord doorbell;
    u64 data[4];
  } layout{};
  std::atomic<u64> refused = 0;
  u32 producer = 0;
  Wakes wakes;
  nic::MemoryKey key;
  nic::CompletionQueue cq;
  nic::QueuePair qp;
};

struct Device : testing::Test, Rig {
  Device() { device.connect(host); }
  u64 received() {
    host.receive(host.buffer.sge(0, 8));
    host.next();
    return *reinterpret_cast<u64*>(host.buffer.bytes.data());
  }
  DeviceEnd device{second.new_domain(*near.function)};
  End host{near};
};

TEST_F(Device, PayloadsAreCapturedAtTheDoorbellAndTheRingIsFreeAtOnce) {
  const nic::Sge source = device.word(0);
  for (u64 value = 0; value < 10; ++value) {
    device.layout.data[0] = value;
    device.post({.opcode = WqeOpcode::send, .sges = {&source, 1}});
  }
  for (u64 value = 0; value < 10; ++value) EXPECT_EQ(received(), value);
  await([&] { return device.qp.finished_blocks() == 10; });
  EXPECT_EQ(device.cq.counts().produced, 0);
}

TEST_F(Device, WhatIsBehindAWaitIsReadWhenItsTurnComes) {
  const nic::Sge flag = device.word(0);
  const nic::Sge pieces[] = {device.word(1), device.word(2)};
  device.post({.opcode = WqeOpcode::wait,
               .until = nic::WaitUntil::greater,
               .key = flag.key,
               .address = flag.address,
               .compare = ~u64{0}});
  device.post({.opcode = WqeOpcode::copy, .sges = pieces});
  device.post({.opcode = WqeOpcode::send, .sges = {&pieces[1], 1}});
  const u64 words[] = {1, 42};
  const auto* const bytes = reinterpret_cast<const u8*>(words);
  for (const u32 index : {1, 0}) {
    host.qp.post(0, {.opcode = WqeOpcode::write,
                     .key = flag.key,
                     .address = device.word(index).address,
                     .inline_data = {bytes + 8 * index, 8}});
  }
  EXPECT_EQ(received(), 42);
}

TEST_F(Device, AMemoryMayRefuse) {
  const nic::Sge source = device.word(1);
  device.refused = source.address;
  device.post({.opcode = WqeOpcode::send, .sges = {&source, 1}});
  EXPECT_EQ(device.completion(0).syndrome(), Syndrome::local_protection);
}

TEST_F(Device, EntriesAreThoseOfMlx5dv) {
  const nic::Sge source = device.word(0);
  auto* const control = reinterpret_cast<mlx5_wqe_ctrl_seg*>(device.layout.ring);
  mlx5dv_set_ctrl_seg(control, 0, MLX5_OPCODE_SEND_IMM, 0, device.qp.number(),
                      MLX5_WQE_CTRL_CQ_UPDATE, 2, 0, htobe32(5));
  mlx5dv_set_data_seg(reinterpret_cast<mlx5_wqe_data_seg*>(control + 1), 8, source.key,
                      source.address);
  u8 ours[nic::block_size] = {};
  nic::write_send(ours, 0, device.qp.number(),
                  {.opcode = WqeOpcode::send_immediate,
                   .flags = signaled,
                   .immediate = 5,
                   .sges = {&source, 1}});
  EXPECT_EQ(std::memcmp(ours, control, sizeof ours), 0);

  device.qp.ring(1);
  received();
  auto entry = std::bit_cast<mlx5_cqe64>(device.completion(0));
  EXPECT_EQ(mlx5dv_get_cqe_opcode(&entry), MLX5_CQE_REQ);
  EXPECT_EQ(be32toh(entry.sop_drop_qpn), MLX5_OPCODE_SEND_IMM << 24 | device.qp.number());
  EXPECT_EQ(be32toh(entry.srqn_uidx), 77);
  EXPECT_EQ(be32toh(entry.byte_cnt), 8);

  device.qp.ring(2);  // All zeros.
  const auto error = std::bit_cast<mlx5_err_cqe>(device.completion(1));
  EXPECT_EQ(error.syndrome, MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR);
  EXPECT_EQ(be16toh(error.wqe_counter), 1);
}

TEST_F(Device, ArmingWakesOnceAndAtOnceIfSomethingIsUnread) {
  device.post({.flags = signaled});
  EXPECT_EQ(device.wakes.count, 0);
  device.cq.arm(0);
  EXPECT_EQ(device.wakes.count, 1);
  device.cq.arm(1);
  EXPECT_EQ(device.wakes.count, 1);
  for (int i = 0; i < 2; ++i) device.post({.flags = signaled});
  EXPECT_EQ(device.wakes.count, 2);
}

TEST(Solicited, OnlyThoseWakeAQueueThatIsArmedForThem) {
  Rig rig;
  Wakes wakes;
  End left(rig.near);
  nic::HostCq cq(rig.first, {.size = 4, .sink = &wakes});
  nic::HostQp qp(rig.near, {.capacity = {.receives = 2}, .receive_cq = &cq});
  nic::QpAttributes attributes = left.towards(left);
  qp.connect(attributes);
  attributes.peer_qp = qp.number();
  left.qp.connect(attributes);
  for (const u8 flag : {u8{0}, nic::wqe_flag::solicited}) {
    cq.arm(true);
    qp.post_receive(0, {});
    left.post(WqeOpcode::send, {}, {}, signaled | flag);
    left.next();
    EXPECT_EQ(wakes.count, flag != 0);
  }
}

TEST_F(Connected, DrainingHoldsNewWorkAndResetForgetsOld) {
  nic::QpAttributes attributes = left.towards(right);
  attributes.report_drained = true;
  left.post(WqeOpcode::send, {}, {}, signaled, 1);
  left.qp.modify(QpState::draining, attributes);
  left.post(WqeOpcode::send, {}, {}, signaled, 2);
  for (int i = 0; i < 2; ++i) right.receive({});
  EXPECT_EQ(left.events.next(), nic::Event::qp_drained);
  EXPECT_EQ(left.qp.queue().counts().finished, 1);
  left.qp.modify(QpState::ready_to_send, attributes);
  await([&] { return left.qp.queue().counts().finished == 2; });

  for (End* const end : {&left, &right}) end->qp.modify(QpState::reset, {});
  EXPECT_THAT(failure_of([&] { left.qp.modify(QpState::ready_to_send, attributes); }),
              testing::HasSubstr("cannot go from RESET to RTS"));
  left.qp.connect(attributes);
  for (const QpState state : {QpState::init, QpState::ready_to_receive})
    right.qp.modify(state, right.towards(left));
  right.receive({}, 4);
  left.post(WqeOpcode::send, {}, {}, signaled, 3);
  EXPECT_EQ(left.next().id, 3);
  EXPECT_EQ(right.next().id, 4);
  EXPECT_EQ(right.events.next(), nic::Event::qp_established);
}

TEST_F(Connected, APacerSetsTheSizeAndTheTimeOfEachPacket) {
  struct Gaps final : nic::Pacer {
    u32 burst(const Flow&) override { return 2048; }
    Nanoseconds admit(const Flow&, const roce::Packet&, Nanoseconds now) override {
      if (!times.empty() && now < times.back() + 1ms) return times.back() + 1ms;
      return times.emplace_back(now);
    }
    void forget(u32) override {}
    std::vector<Nanoseconds> times;
  } pacer;
  first.set_pacer(&pacer);
  left.post(WqeOpcode::write, left.buffer.sge(0, 16 * KiB), right.buffer.sge(0, 0));
  EXPECT_EQ(left.outcome(), Syndrome::none);
  first.set_pacer(nullptr);
  EXPECT_GE(pacer.times.size(), 8);
}

TEST(IdleQueuePairs, LoseTheirAlarmsWithTheFirstThatRings) {
  Rig rig;
  std::list<End> ends;
  for (const u8 timeout : {31, 31, 30, 10}) {  // Over an hour, but for the last.
    End& left = ends.emplace_back(rig.near);
    End& right = ends.emplace_back(rig.far);
    nic::QpAttributes attributes = left.towards(right);
    attributes.timeout = timeout;
    right.qp.connect(right.towards(left));
    left.qp.connect(attributes);
    left.post(WqeOpcode::write, left.buffer.sge(0, 8), right.buffer.sge(0, 0));
    EXPECT_EQ(left.outcome(), Syndrome::none);
  }
  await([&] { return nic::Nic::Lock(rig.first)->next_alarm() == roce::never; });
}

}  // namespace
}  // namespace softdpa::test
