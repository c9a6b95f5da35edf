// What goes wrong gives the right error at the right end, says why, and touches nothing.
#include <fcntl.h>
#include <unistd.h>

#include "card/debugging.h"
#include "rig.h"

namespace softdpa::test {
namespace {

using nic::Event;
using nic::QpState;
using testing::HasSubstr;

TEST(Refusal, OfABadRemoteKeyRangeOrPermission) {
  Rig rig;
  const Buffer open(rig.far, 8192);
  const Buffer closed(rig.far, 8192, nic::access::local_write);
  const Buffer foreign(rig.second.new_domain(*rig.far.function), 8192);
  const std::pair<nic::Sge, const char*> cases[] = {
      {{open.address(), 0, open.key.key() ^ 1 << 20}, "no region is registered with that key"},
      {{open.address() - 8, 0, open.key.key()}, "outside the key's region"},
      {{~u64{7}, 0, open.key.key()}, "outside the key's region"},
      {open.sge(8192, 0), "past the end"},
      {closed.sge(0, 0), "registered without remote"},
      {foreign.sge(0, 0), "another protection domain"}};
  for (const auto& [target, reason] : cases) {
    for (const WqeOpcode opcode : {WqeOpcode::write, WqeOpcode::read, WqeOpcode::fetch_add}) {
      End left(rig.near);
      End right(rig.far);
      join(left, right);
      const auto memory = [&] {
        return std::tuple(open.snapshot(), closed.snapshot(), foreign.snapshot(),
                          left.buffer.snapshot());
      };
      const auto before = memory();
      const size_t old_notes = rig.notes().size();
      right.receive(right.buffer.sge(0, 1));
      left.post(opcode, left.buffer.sge(0, 8), target, 0);
      left.post(WqeOpcode::send, left.buffer.sge(0, 1), {}, 0);
      EXPECT_EQ(left.outcome(), Syndrome::remote_access);
      EXPECT_EQ(left.outcome(), Syndrome::flushed);
      EXPECT_EQ(right.events.next(), Event::qp_access_error);
      EXPECT_EQ(right.outcome(), Syndrome::flushed);
      EXPECT_TRUE(memory() == before);
      EXPECT_THAT(rig.notes().substr(old_notes), HasSubstr(reason));
    }
  }
}

TEST_F(Connected, AWriteThatIsOneByteTooLongWritesNothing) {
  const Buffer source(near, 100'001);
  const Buffer target(far, 100'000);
  const std::vector<u8> before = target.snapshot();
  left.post(WqeOpcode::write, source.sge(0, 100'001), target.sge(0, 0));
  EXPECT_EQ(left.outcome(), Syndrome::remote_access);
  EXPECT_TRUE(target.snapshot() == before);
}

TEST_F(Connected, ABadLocalKeyFailsInItsTurnAndOnlyHere) {
  left.post(WqeOpcode::send, left.buffer.sge(0, 8));
  left.post(WqeOpcode::send, {left.buffer.address(), 8, 12345});
  right.receive(right.buffer.sge(0, 8));
  EXPECT_EQ(left.outcome(), Syndrome::none);
  EXPECT_EQ(left.outcome(), Syndrome::local_protection);
  EXPECT_EQ(left.state(), QpState::error);
  EXPECT_EQ(right.state(), QpState::ready_to_send);
  left.receive(left.buffer.sge(0, 8), 9);
  EXPECT_EQ(left.next().id, 9);
}

TEST_F(Connected, AReadNeedsLocalWriteAccess) {
  const Buffer fixed(near, 8, 0);
  left.post(WqeOpcode::read, fixed.sge(0, 8), right.buffer.sge(0, 0));
  EXPECT_EQ(left.outcome(), Syndrome::local_protection);
  EXPECT_THAT(notes(), HasSubstr("without local write access"));
}

TEST_F(Connected, AMessageLongerThanItsBufferFailsAtBothEnds) {
  const std::vector<u8> before = right.buffer.snapshot();
  right.receive(right.buffer.sge(0, 99));
  left.post(WqeOpcode::send, left.buffer.sge(0, 100));
  EXPECT_EQ(left.outcome(), Syndrome::remote_invalid_request);
  EXPECT_EQ(right.outcome(), Syndrome::local_length);
  EXPECT_TRUE(right.buffer.snapshot() == before);
}

TEST_F(Connected, AMisalignedAtomicIsAnInvalidRequest) {
  left.post(WqeOpcode::fetch_add, left.buffer.sge(0, 8), right.buffer.sge(4, 0));
  EXPECT_EQ(left.outcome(), Syndrome::remote_invalid_request);
  EXPECT_EQ(right.events.next(), Event::qp_invalid_request);
}

TEST_F(Connected, AnUnknownOpcodeIsALocalOperationError) {
  left.post(static_cast<WqeOpcode>(0x77), left.buffer.sge(0, 8));
  EXPECT_EQ(left.outcome(), Syndrome::local_operation);
}

TEST_F(Connected, MemoryThatHasGoneIsAnErrorAndNotACrash) {
  right.receive(right.buffer.sge(0, 8));
  mprotect(right.buffer.bytes.data(), 4096, PROT_NONE);
  left.post(WqeOpcode::send, left.buffer.sge(0, 8));
  EXPECT_EQ(left.outcome(), Syndrome::remote_operation);
  EXPECT_EQ(right.outcome(), Syndrome::local_protection);
  EXPECT_THAT(notes(), HasSubstr("unmapped or protected"));
  EXPECT_THAT(failure_of([&] { nic::MemoryKey(far, {nic::Place{nullptr, 4096}, 1}); }),
              HasSubstr("not all are mapped"));
}

TEST(Silence, UsesUpNoRetryWhileTheReceiverIsInADebugger) {
  Rig rig;
  End left(rig.near);
  End right(rig.far);
  nic::QpAttributes attributes = left.towards(right);
  attributes.not_ready_retries = 0;
  left.qp.connect(attributes);
  right.qp.connect(right.towards(left));
  auto announcement = card::announce(rig.home, card::Debugging::attached);
  left.post(WqeOpcode::send, left.buffer.sge(0, 8));
  await([&] { return left.qp.queue().counts().receiver_not_ready; });
  right.receive(right.buffer.sge(0, 8));
  EXPECT_EQ(left.outcome(), Syndrome::none);

  announcement.reset();
  left.post(WqeOpcode::send, left.buffer.sge(0, 8));
  EXPECT_EQ(left.outcome(), Syndrome::not_ready_exceeded);
}

TEST(Silence, EndsInTheErrorThatNamesItsCause) {
  using Change = void (*)(nic::QpAttributes&);
  const std::tuple<Change, Syndrome, const char*> cases[] = {
      {[](nic::QpAttributes& to) { to.not_ready_retries = 2; }, Syndrome::not_ready_exceeded,
       "posted no receive"},
      {[](nic::QpAttributes& to) { to.peer_qp ^= 1; }, Syndrome::retries_exceeded,
       "does not answer"},
      {[](nic::QpAttributes& to) { to.route.destination = to.route.source; },
       Syndrome::retries_exceeded, "does not answer"},
      {[](nic::QpAttributes& to) { to.peer_qp = 0xabcdef; }, Syndrome::retries_exceeded,
       "no process has"},
      {[](nic::QpAttributes& to) { to.route.destination = {}; }, Syndrome::retries_exceeded,
       "not a port of this card"},
      {[](nic::QpAttributes& to) { to.log_mtu = 12; }, Syndrome::remote_invalid_request,
       "path MTU"}};
  for (const auto& [change, syndrome, reason] : cases) {
    Rig rig;
    End left(rig.near);
    End right(rig.far);
    nic::QpAttributes attributes = left.towards(right);
    change(attributes);
    left.qp.connect(attributes);
    right.qp.connect(right.towards(left));
    left.post(WqeOpcode::send, left.buffer.sge(0, 2000));
    EXPECT_EQ(left.outcome(), syndrome);
    EXPECT_THAT(rig.notes(), HasSubstr(reason));
  }
}

TEST(Silence, OfADeadLinkIsRetryExceeded) {
  Rig rig([](Settings& settings) { settings.link_dead_after = 10; });
  End left(rig.near);
  End right(rig.far);
  join(left, right);
  left.post(WqeOpcode::write, left.buffer.sge(0, 16 * KiB), right.buffer.sge(0, 0));
  EXPECT_EQ(left.outcome(), Syndrome::retries_exceeded);
}

TEST(Silence, OfAPeerThatIsOnlySlowIsWaitedOut) {
  Rig rig;
  nic::Nic frozen(rig.environment, rig.card, rig.home, {.threaded = false});
  End left(rig.near);
  End right(frozen.new_domain(*rig.far.function));
  join(left, right);
  left.post(WqeOpcode::write, left.buffer.sge(0, 8), right.buffer.sge(0, 0));
  std::this_thread::sleep_for(100ms);  // Three times what all the retries would take.
  EXPECT_EQ(left.state(), QpState::ready_to_send);
  await([&] { return frozen.poll(); });
  EXPECT_EQ(left.outcome(), Syndrome::none);
}

TEST(Overrun, BreaksTheCompletionQueue) {
  Rig rig;
  Events events;
  nic::HostCq cq(rig.first, {.size = 2, .events = &events});
  nic::HostQp qp(rig.near, {.capacity = {4}, .send_cq = &cq, .events = &events});
  qp.connect({});
  for (int i = 0; i < 2; ++i) qp.post(0, {.flags = signaled});
  EXPECT_EQ(rig.notes(), "");
  qp.post(0, {.flags = signaled});
  EXPECT_EQ(events.next(), Event::cq_error);
  EXPECT_EQ(events.next(), Event::qp_fatal);
  EXPECT_THAT(rig.notes(), HasSubstr("queue-overrun: completion queue 2 of 2 entries overflowed"));
}

// A peer with a stray pointer: its packets are addressed well enough to get in, and otherwise
// noise.
TEST(SharedRing, NoiseInItTouchesNothingOutsideTheRegion) {
  Rig rig;
  End peer(rig.near);
  End target(rig.far);
  const std::vector<u8> before = target.buffer.snapshot();
  const nic::Greeting greeting{nic::RingMemory::version,
                               nic::make_sealed_memory(sizeof(nic::RingMemory)), nic::make_bell()};
  const nic::RingMapping ring = nic::map_ring(greeting.memory.get());
  const Fd socket = connect_to(
      rig.home.socket_path(fmt::format("nic-{}", target.qp.number() / nic::qps_per_block)));
  ASSERT_TRUE(nic::send_greeting(socket, greeting));
  EXPECT_NE(ftruncate(greeting.memory.get(), 0), 0);

  std::minstd_rand random(1);
  const auto size = [&] { return u32(random() % (random() % 2 == 0 ? 100 : 20000)); };
  for (u32 count = 1; count <= 1000; ++count) {
    target.qp.modify(QpState::reset, {});
    target.qp.connect(target.towards(peer));
    target.receive(target.buffer.sge(16 * KiB - 50, 50));
    const u32 length = count == 1000 ? ~0U : size();
    const roce::Packet packet{u8(random() % 24),
                              u8(random()),
                              u8(random()),
                              u8(random() % 2 == 0 ? 10 : random()),
                              target.qp.number(),
                              peer.qp.number(),
                              0xffffe0,
                              length,
                              0,
                              target.buffer.key.key(),
                              random() % 2 == 0 ? length : size(),
                              target.buffer.address(size()) - 2000,
                              random()};
    nic::RingMemory::Slot& slot = ring->slot(count - 1);
    slot.function = rig.far.function->vhca_id;
    std::memcpy(slot.bytes, &packet, sizeof packet);
    slot.sequence = count;
    await([&] { return rig.second.poll(), ring->consumed >= std::min(count, 999U); });
  }
  target.qp.modify(QpState::reset, {});
  const std::vector<u8> after = target.buffer.snapshot();
  EXPECT_FALSE(after == before);
  EXPECT_TRUE(std::equal(before.begin(), before.begin() + Buffer::margin, after.begin()));
  EXPECT_TRUE(std::equal(before.rbegin(), before.rbegin() + Buffer::margin, after.rbegin()));

  End other(rig.near);  // The other links still work.
  join(other, target);
  other.post(WqeOpcode::write, other.buffer.sge(0, 8), target.buffer.sge(0, 0));
  EXPECT_EQ(other.outcome(), Syndrome::none);
}

}  // namespace
}  // namespace softdpa::test
