// Each stall beside its correct twin, which must pass in silence.
#include <future>
#include <thread>

#include "rdma.h"
#include "support/stalls.h"

extern "C" doca_dpa_func_t churn, drain, hold_eu, poll_a_copy, poll_in_rpc, poll_plain,
    poll_volatile, send_word, wake;

namespace softdpa::test {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

class Stalls : public WithRdma<EveryBuild> {
 protected:
  struct Handler {
    Thread thread;
    Completions completions;
    uint64_t ops;
    doca_sync_event* taken;
  };

  void SetUp() override {
    make_stalls_wait_for_tests();
    WithRdma::SetUp();
  }

  static void expect_calm() {
    let_a_stall_pass();
    EXPECT_EQ(take_reports(), "");
  }

  /// For what gets stuck by itself, sooner or later.
  static std::string await_stall() {
    for (int turn = 0; turn < 500; ++turn) {
      let_a_stall_pass();
      if (std::string text = take_reports(); !text.empty()) return text;
      std::this_thread::sleep_for(std::chrono::milliseconds(turn));
    }
    return "no report";
  }

  static auto at(const std::string& mark) { return HasSubstr(line_of("device/stalls.c", mark)); }

  Handler make_handler(unsigned size = 4) {
    Handler made{make_thread(drain)};
    made.completions = make_completions(size, made.thread.object);
    made.ops = make_ops(made.completions);
    made.taken = make_event();
    return made;
  }

  Handler running_handler(uint64_t behaviour, unsigned size = 4) {
    const Handler made = make_handler(size);
    run(made.thread, {.completions = made.completions.handle,
                      .event = handle_of(made.taken),
                      .limit = behaviour});
    return made;
  }

  /// Gives it elements one at a time, as it takes them.
  void feed(const Handler& handler, uint64_t count) {
    for (uint64_t given = 1; given <= count; ++given) {
      produce(handler.ops);
      wait_for(handler.taken, given);
    }
  }

  uint64_t make_notification(const Thread& thread) {
    doca_dpa_notification_completion* completion = nullptr;
    uint64_t handle = 0;
    EXPECT_OK(doca_dpa_notification_completion_create(dpa, thread.object, &completion));
    own(completion, doca_dpa_notification_completion_destroy);
    EXPECT_OK(doca_dpa_notification_completion_start(completion));
    EXPECT_OK(doca_dpa_notification_completion_get_dpa_handle(completion, &handle));
    return handle;
  }

  Thread hold(unsigned eu, doca_sync_event* running) {
    doca_dpa_eu_affinity* affinity = nullptr;
    EXPECT_OK(doca_dpa_eu_affinity_create(dpa, &affinity));
    own(affinity, doca_dpa_eu_affinity_destroy);
    EXPECT_OK(doca_dpa_eu_affinity_set(affinity, eu));
    const Thread thread = make_thread(hold_eu, 0, affinity);
    run(thread, {.event = handle_of(running)});
    call(wake, make_notification(thread));
    return thread;
  }
};
FOR_EVERY_BUILD(Stalls);

TEST_P(Stalls, AHandlerThatDoesNotArmAgainWakesOnce) {
  feed(running_handler(ARMS | ACKS), 3);
  expect_calm();
  const Handler handler = running_handler(ACKS);
  feed(handler, 1);
  expect_calm();
  produce(handler.ops);
  EXPECT_THAT(await_stall(),
              AllOf(StartsWith("softdpa: warning: lost-wakeup: a completion context has 1 unread, "
                               "and DPA thread 1 (drain) sleeps with it unarmed"),
                    at("reschedule"), HasSubstr("2 produced, 1 read"),
                    HasSubstr("doca_dpa_completion_create  paths.h:"),
                    HasSubstr("call doca_dpa_dev_completion_request_notification")));
  expect_calm();
}

TEST_P(Stalls, AQueueThatIsDrainedWhenAnotherWakesItsThreadNeedsNoArm) {
  const Handler handler = running_handler(ARMS | ACKS);
  const uint64_t lazy = make_ops(make_completions(4, handler.thread.object));
  produce(lazy);
  feed(handler, 1);
  produce(lazy);
  expect_calm();
}

TEST_P(Stalls, AThreadThatWasNeverRun) {
  const Handler handler = make_handler();
  const Thread notified = make_thread(drain);
  const uint64_t notification = make_notification(notified);
  expect_calm();
  produce(handler.ops);
  EXPECT_THAT(await_stall(), AllOf(HasSubstr("lost-wakeup"), HasSubstr("(drain) was never run"),
                                   HasSubstr("doca_dpa_thread_create  paths.h:")));
  call(wake, notification);
  EXPECT_THAT(await_stall(),
              HasSubstr("lost-wakeup: DPA thread 1 (drain) was notified, but was never run"));
}

TEST_P(Stalls, AThreadMayFinishWithElementsLeftUnlessTheHostWaits) {
  const Handler handler = running_handler(ACKS | FINISHES);
  feed(handler, 1);
  produce(handler.ops);
  expect_calm();
  const std::jthread host([&] { wait_for(handler.taken, 2); });
  EXPECT_THAT(await_stall(),
              AllOf(HasSubstr("lost-wakeup"), HasSubstr("(drain) has finished"), at("finish")));
  EXPECT_OK(doca_sync_event_update_set(handler.taken, 2));
}

TEST_P(Stalls, AThreadThatNeverAcksOverrunsAndOneThatAcksInBatchesDoesNot) {
  feed(running_handler(ARMS | ACKS_IN_FOURS), 12);
  expect_calm();
  const Handler handler = running_handler(ARMS);
  feed(handler, 4);
  expect_calm();
  produce(handler.ops);
  EXPECT_THAT(take_reports(), AllOf(StartsWith("softdpa: error: queue-overrun: "),
                                    HasSubstr("4 produced, 4 read, 0 acked"),
                                    HasSubstr("doca_dpa_completion_create  paths.h:")));
}

TEST_P(Stalls, APostWithNoFlushIsReportedOnce) {
  const End near = make_end();
  const End far = make_end();
  connect(near, far);
  for (int count = 0; count < 2; ++count) receive(far, 1);
  for (const int flags : {0, +FLUSH}) call(send_word, near.handle, key, word(0), flags);
  expect_calm();
  call(send_word, near.handle, key, word(0), 0);
  EXPECT_THAT(
      await_stall(),
      AllOf(StartsWith("softdpa: warning: unflushed-post: 1 request posted to the RDMA send"),
            at("send"), HasSubstr("3 posted, 2 flushed")));
}

TEST_P(Stalls, TwoSendsAndOneReceive) {
  const End near = make_end();
  const End far = make_end();
  connect(near, far);
  receive(far, 1);
  post(near, SEND, 0);
  take(near.completions);
  expect_calm();
  post(near, SEND, 0);
  EXPECT_THAT(
      await_stall(),
      AllOf(StartsWith("softdpa: warning: receiver-not-ready: QP "),
            HasSubstr("2 rung, 1 completed"), HasSubstr("receives 1 used, 0 left"),
            ContainsRegex("\n  created +doca_rdma_export  " + line_of("rdma.h", "first")),
            ContainsRegex("receiver created +doca_rdma_export  " + line_of("rdma.h", "second"))));
  receive(far, 1);
  take(near.completions);
  expect_calm();
}

TEST_P(Stalls, APeerThatNeverConnects) {
  const End near = make_end();
  connect(near, make_end(), false);
  expect_calm();
  post(near, SEND, 0);
  EXPECT_THAT(await_stall(),
              AllOf(ContainsRegex("warning: peer-gone: QP .* has never had an answer from QP"),
                    HasSubstr(line_of("rdma.h", "first"))));
}

TEST_P(Stalls, ALoopThatReadsNothingIsEndless) {
  doca_sync_event* done = make_event();
  launch(done, 2, poll_volatile, word(0));
  expect_calm();
  launch(done, 1, poll_a_copy, word(1));
  EXPECT_THAT(await_stall(),
              AllOf(StartsWith("softdpa: error: endless-loop: rank 0 of kernel poll_a_copy"),
                    at("copy"), HasSubstr("volatile")));
  launch(done, 1, poll_plain, word(1));
  if (std::string_view(std::get<1>(GetParam())) == "O2") {
    EXPECT_THAT(await_stall(),
                AllOf(HasSubstr("endless-loop: rank 0 of kernel poll_plain"), at("plain")));
  }
  expect_calm();
  write(word(0), uint64_t{1});
  wait_for(done, 1);
}

TEST_P(Stalls, AnEuThatIsNeverGivenUpStarvesAThreadButNoRpc) {
  doca_sync_event* running = make_event();
  const Thread holder = hold(0, running);
  hold(1, running);
  wait_for(running, 2);
  expect_calm();
  hold(0, running);
  EXPECT_THAT(
      await_stall(),
      AllOf(StartsWith("softdpa: warning: eu-starved: DPA thread 2 (hold_eu) is pinned to EU 0"),
            HasSubstr("DPA thread 0 (hold_eu) on EU 0 spins"), at("hold")));
  write(word(0), uint64_t{1});
  EXPECT_EQ(call(poll_in_rpc, word(0)), 7);
  write(holder.station + offsetof(station, sum), uint64_t{1});
  wait_for(running, 3);
  expect_calm();
}

template <bool strict>
class TimeLimits : public Stalls {
 protected:
  void SetUp() override {
    setenv("SOFTDPA_STRICT", strict ? "on" : "off", 1);
    setenv("SOFTDPA_WATCHDOG", "2000", 1);
    setenv("SOFTDPA_RPC_TIMEOUT", "1000", 1);
    Stalls::SetUp();
    ASSERT_OK(doca_dpa_memset(dpa, heap, 0, 64));
  }

  std::future<doca_error_t> start_rpc() {
    return std::async(std::launch::async, [this] { return try_call(poll_in_rpc, word(0)); });
  }
};
using Limits = TimeLimits<false>;
using StrictLimits = TimeLimits<true>;
FOR_EVERY_BUILD(Limits);
FOR_EVERY_BUILD(StrictLimits);

TEST_P(Limits, AreOnlyNotes) {
  std::future<doca_error_t> rpc = start_rpc();
  EXPECT_THAT(
      await_stall(),
      AllOf(StartsWith("softdpa: note: rpc-timeout: RPC poll_in_rpc has run for more than 1000 s"),
            at("rpc")));
  doca_sync_event* done = make_event();
  launch(done, 1, poll_volatile, word(0));
  EXPECT_THAT(
      await_stall(),
      AllOf(StartsWith("softdpa: note: watchdog: rank 0 of kernel poll_volatile"), at("volatile")));
  write(word(0), uint64_t{1});
  EXPECT_OK(rpc.get());
  wait_for(done, 1);
}

TEST_P(StrictLimits, EndTheCallAndThenTheContext) {
  std::future<doca_error_t> rpc = start_rpc();
  EXPECT_THAT(await_stall(), AllOf(StartsWith("softdpa: error: rpc-timeout: "), at("rpc")));
  EXPECT_EQ(rpc.get(), DOCA_ERROR_DRIVER);
  EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
  take_reports();
  EXPECT_THAT(await_stall(),
              AllOf(StartsWith("softdpa: error: watchdog: RPC poll_in_rpc"), at("rpc")));
  EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);
}

TEST_P(StrictLimits, CountNeitherSlowWorkNorTheWaitForIt) {
  doca_sync_event* done = make_event();
  launch(done, 1, churn, word(0));
  launch(done, 1, poll_volatile, word(1));
  for (int hour = 0; hour < 24; ++hour) runtime::monitor().look(std::chrono::hours(1));
  EXPECT_EQ(take_reports(), "");
  write(word(1), uint64_t{1});
  wait_for(done, 2);
}

}  // namespace
}  // namespace softdpa::test
