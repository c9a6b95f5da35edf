#include <list>

#include "fixture.h"

extern "C" doca_dpa_func_t notify, on_event, retrigger_then_finish, overlap, signal_then_log,
    signal_then_spin;

namespace softdpa::test {
namespace {

class Threads : public DpaTest {
 protected:
  struct Thread {
    doca_dpa_thread* thread = nullptr;
    doca_dpa_notification_completion* completion = nullptr;
    uint64_t handle = 0;
    uint64_t box = 0;
  };

  void SetUp() override {
    setenv("SOFTDPA_EU_GROUPS", "pair=4-5", 1);
    setenv("SOFTDPA_WORKERS", "4", 1);
    start();
    activations = make_event();
    shared = allocate(8);
  }

  void TearDown() override {
    destroy_all();
    DpaTest::TearDown();
  }

  Thread& make(doca_dpa_func_t* kernel, uint64_t argument = 0, uint64_t next = 0) {
    Thread& made = threads_.emplace_back();
    made.box = allocate(sizeof(mailbox));
    write(made.box, mailbox{.event = handle_of(activations), .next = next, .shared = shared});
    EXPECT_OK(doca_dpa_thread_create(dpa, &made.thread));
    EXPECT_OK(doca_dpa_thread_set_func_arg(made.thread, kernel, argument));
    EXPECT_OK(doca_dpa_thread_set_local_storage(made.thread, made.box));
    EXPECT_OK(doca_dpa_notification_completion_create(dpa, made.thread, &made.completion));
    return made;
  }

  static Thread& started(Thread& made) {
    EXPECT_OK(doca_dpa_thread_start(made.thread));
    EXPECT_OK(doca_dpa_notification_completion_start(made.completion));
    EXPECT_OK(doca_dpa_notification_completion_get_dpa_handle(made.completion, &made.handle));
    return made;
  }

  static Thread& running(Thread& made) {
    EXPECT_OK(doca_dpa_thread_run(started(made).thread));
    return made;
  }

  void destroy_all(doca_error_t expected = DOCA_SUCCESS) {
    for (const Thread& made : std::exchange(threads_, {})) {
      EXPECT_EQ(doca_dpa_notification_completion_destroy(made.completion), expected);
      EXPECT_EQ(doca_dpa_thread_destroy(made.thread), expected);
    }
  }

  /// The most of eight threads that were ever active together.
  template <class Configure>
  uint32_t most_at_once(Configure configure) {
    std::vector<uint64_t> handles;
    for (int index = 0; index < 8; ++index) {
      Thread& made = make(overlap);
      configure(made.thread);
      handles.push_back(running(made).handle);
    }
    for (const uint64_t handle : handles) call(notify, handle, 1U);
    wait_for(activations, 8);
    return read<uint32_t>(shared + 4);
  }

  doca_sync_event* activations = nullptr;
  uint64_t shared = 0;

 private:
  std::list<Thread> threads_;
};

TEST_F(Threads, EarlyEventsMergeAndWaitForRun) {
  const Thread& made = started(make(on_event, 99));
  call(notify, made.handle, 5U);
  EXPECT_EQ(read<mailbox>(made.box).activations, 0U);
  ASSERT_OK(doca_dpa_thread_run(made.thread));
  wait_for(activations, 1);
  call(notify, made.handle, 1U);
  wait_for(activations, 2);
  ASSERT_OK(doca_dpa_thread_stop(made.thread));
  const auto box = read<mailbox>(made.box);
  EXPECT_EQ(std::tuple(box.activations, box.argument, box.rank, box.ranks),
            std::tuple(2U, 99U, 0U, 1U));

  ASSERT_OK(doca_dpa_thread_start(made.thread));
  ASSERT_OK(doca_dpa_thread_run(made.thread));
  call(notify, made.handle, 1U);
  wait_for(activations, 3);
}

TEST_F(Threads, AFinishedThreadNeverRunsAgain) {
  const Thread& made = running(make(retrigger_then_finish, 50));
  call(notify, made.handle, 1U);
  wait_for(activations, 50);
  call(notify, made.handle, 1U);
  ASSERT_OK(doca_dpa_thread_stop(made.thread));
  EXPECT_EQ(read<mailbox>(made.box).activations, 50U);
}

TEST_F(Threads, AContextCanBeDestroyedUnderAThreadThatNeverRests) {
  const Thread& made = running(make(retrigger_then_finish, ~0UL));
  call(notify, made.handle, 1U);
  wait_for(activations, 50);
  ASSERT_OK(doca_dpa_destroy(std::exchange(dpa, nullptr)));
  destroy_all(DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), testing::HasSubstr("its DPA context was destroyed first"));
}

TEST_F(Threads, AChainOf256WakesInTurnAndOneMoreIsTooMany) {
  uint64_t next = 0;
  for (int index = 0; index < 256; ++index) next = running(make(on_event, 0, next)).handle;
  call(notify, next, 1U);
  wait_for(activations, 256);
  EXPECT_EQ(take_reports(), "");
  started(make(on_event));
  EXPECT_THAT(
      take_reports(),
      testing::StartsWith("softdpa: warning: thread-limit: the context now has 257 threads"));
}

TEST_F(Threads, AGroupGivesRanks) {
  doca_dpa_tg* group = nullptr;
  ASSERT_OK(doca_dpa_thread_group_create(dpa, 2, &group));
  Thread &first = make(on_event), &second = make(on_event);
  ASSERT_OK(doca_dpa_thread_group_set_thread(group, first.thread, 1));
  EXPECT_EQ(doca_dpa_thread_group_set_thread(group, first.thread, 0), DOCA_ERROR_BAD_STATE);
  ASSERT_OK(doca_dpa_thread_group_set_thread(group, second.thread, 0));
  running(second);
  EXPECT_EQ(doca_dpa_thread_group_start(group), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), testing::HasSubstr("the thread of rank 1 is not started"));
  running(first);
  ASSERT_OK(doca_dpa_thread_group_start(group));
  call(notify, first.handle, 1U);
  wait_for(activations, 1);
  EXPECT_EQ(std::pair(read<mailbox>(first.box).rank, read<mailbox>(first.box).ranks),
            std::pair(1U, 2U));
  EXPECT_OK(doca_dpa_thread_group_destroy(group));
}

TEST_F(Threads, AnEuRunsOneActivationAtATime) {
  doca_dpa_eu_affinity* affinity = nullptr;
  ASSERT_OK(doca_dpa_eu_affinity_create(dpa, &affinity));
  ASSERT_OK(doca_dpa_eu_affinity_set(affinity, 189));
  EXPECT_EQ(most_at_once([&](doca_dpa_thread* thread) {
              EXPECT_OK(doca_dpa_thread_set_affinity(thread, affinity));
            }),
            1U);

  doca_dpa_thread* const beyond = make(on_event).thread;
  ASSERT_OK(doca_dpa_eu_affinity_clear(affinity));
  ASSERT_OK(doca_dpa_thread_set_affinity(beyond, affinity));
  ASSERT_OK(doca_dpa_eu_affinity_set(affinity, 190));
  EXPECT_EQ(doca_dpa_thread_start(beyond), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), testing::HasSubstr("EU 190 cannot be used"));
  EXPECT_OK(doca_dpa_eu_affinity_destroy(affinity));
}

TEST_F(Threads, AnEuGroupRunsAsManyAsItHasEus) {
  doca_dpa_eu_group_affinity* affinity = nullptr;
  ASSERT_OK(doca_dpa_eu_group_affinity_create(dpa, &affinity));
  ASSERT_OK(doca_dpa_eu_group_affinity_set(affinity, 1));
  EXPECT_LE(most_at_once([&](doca_dpa_thread* thread) {
              EXPECT_OK(doca_dpa_thread_set_group_affinity(thread, affinity));
            }),
            2U);

  // Two that never give up their EUs both get one.
  for (int index = 0; index < 2; ++index) {
    Thread& made = make(signal_then_spin);
    ASSERT_OK(doca_dpa_memset(dpa, shared, 0, 8));
    ASSERT_OK(doca_dpa_thread_set_group_affinity(made.thread, affinity));
    call(notify, running(made).handle, 1U);
  }
  wait_for(activations, 10);
  EXPECT_OK(doca_dpa_eu_group_affinity_destroy(affinity));
}

TEST_F(Threads, DestroyLetsWorkFinishButEndsASpinner) {
  testing::internal::CaptureStdout();
  for (doca_dpa_func_t* kernel : {signal_then_log, signal_then_spin})
    call(notify, running(make(kernel)).handle, 1U);
  wait_for(activations, 2);
  destroy_all();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "last words\n");
}

}  // namespace
}  // namespace softdpa::test
