#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_ctx.h>
#include <doca_pe.h>

#include <numeric>

#include "paths.h"

extern "C" doca_dpa_func_t arm, copy_halves, meet_waits, poll_as, spin_on_heap, sum_channel,
    take_one;

namespace softdpa::test {
namespace {

using Counts = std::array<uint64_t, 3>;

class AsyncOps : public WithPaths<OneBuild> {
 protected:
  /// Has a thread run copy_halves, whose second post has `flags`.
  Completions copy(station argument, uint64_t flags) {
    const Thread thread = make_thread(copy_halves);
    produce(make_ops(make_completions(1, thread.object)));
    const Completions results = make_completions(2);
    doca_sync_event* posted = make_event();
    argument.queue = make_ops(results, 7);
    argument.event = handle_of(posted);
    argument.limit = flags;
    run(thread, argument);
    wait_for(posted, 1);
    return results;
  }
};

TEST_F(AsyncOps, PostedWaitsEndInOrderWithTheLowBitsOfTheUserData) {
  const Completions completions = make_completions(2);
  const uint64_t ops = make_ops(completions, 0x1fedcba98);
  doca_sync_event* event = make_event();
  call(post_wait, ops, handle_of(event), 4, 0);
  produce(ops);
  ASSERT_OK(doca_sync_event_update_set(event, 4));
  EXPECT_EQ(call(try_element, completions.handle), 0);
  ASSERT_OK(doca_sync_event_update_set(event, 5));
  for (uint32_t index = 0; index < 2; ++index) {
    const element seen = take(completions);
    EXPECT_EQ(seen.type, DOCA_DPA_DEV_COMP_SEND);
    EXPECT_EQ(seen.user_data, 0xfedcba98);
    EXPECT_EQ(seen.index, index);
  }
}

TEST_F(AsyncOps, ArmingGatesOnlyTheWakeUpAndFiresForWhatIsPending) {
  const Thread thread = make_thread(take_one);
  const Completions completions = make_completions(4, thread.object);
  const uint64_t ops = make_ops(completions);
  doca_sync_event* activations = make_event();
  produce(ops);
  run(thread, {.completions = completions.handle, .event = handle_of(activations)});
  wait_for(activations, 1);
  produce(ops);
  produce(ops);
  EXPECT_EQ(counts_of(completions), (Counts{3, 1, 1}));
  call(arm, completions.handle);
  wait_for(activations, 2);
  EXPECT_EQ(counts_of(completions), (Counts{3, 2, 2}));
}

TEST_F(AsyncOps, AFullContextIsFineAndOneMoreIsAnOverrun) {
  const Completions completions = make_completions(3);
  const uint64_t ops = make_ops(completions);
  for (int count = 0; count < 4; ++count) produce(ops);
  EXPECT_EQ(call(try_element, completions.handle), 1);
  EXPECT_EQ(take_reports(), "");
  produce(ops);
  EXPECT_THAT(take_reports(),
              AllOf(HasSubstr("error: queue-overrun"), HasSubstr("4 produced, 1 read, 0 acked")));
}

using Acks = WithPaths<EveryBuild>;
FOR_EVERY_BUILD(Acks);

TEST_P(Acks, MoreThanWereReadAreFatal) {
  const Completions completions = make_completions(2);
  const uint64_t ops = make_ops(completions);
  produce(ops);
  take(completions);
  produce(ops);
  EXPECT_EQ(take_reports(), "");
  EXPECT_EQ(try_call(ack, completions.handle, 1), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("error: queue-overrun"),
                                    HasSubstr(line_of("device/completions.c", "ack"))));
  EXPECT_EQ(counts_of(completions), (Counts{2, 1, 1}));
}

TEST_F(AsyncOps, KeepTheirCompletionContext) {
  const Completions completions = make_completions(2);
  make_ops(completions);
  EXPECT_EQ(doca_dpa_completion_destroy(completions.object), DOCA_ERROR_IN_USE);
  EXPECT_THAT(take_reports(), HasSubstr("still used by a running queue of async ops"));
}

TEST_F(AsyncOps, AWaitThatIsMetTakesNoPlace) {
  const Completions completions = make_completions(64);
  EXPECT_OK(try_call(meet_waits, make_ops(completions, 0, 1), handle_of(make_event()),
                     completions.handle, 64));
  EXPECT_EQ(counts_of(completions), (Counts{64, 64, 64}));
}

TEST_F(AsyncOps, AQueueFullOfWaitsOverruns) {
  const uint64_t ops = make_ops(make_completions(2), 0, 1);
  const uint64_t event = handle_of(make_event());
  call(post_wait, ops, event, 0, 0);
  EXPECT_EQ(try_call(post_wait, ops, event, 0, 0), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("1 flushed and waiting"));
}

TEST_F(AsyncOps, AnEventChannelNamesTheContextsThatFired) {
  const Thread thread = make_thread(sum_channel, 2);
  make_completions(1, thread.object);
  const Completions second = make_completions(1, thread.object);
  doca_sync_event* seen = make_event();
  run(thread, {.event = handle_of(seen)});
  produce(make_ops(second));
  wait_for(seen, 1);
  uint32_t id = 0;
  ASSERT_OK(doca_dpa_completion_get_id(second.object, &id));
  EXPECT_EQ(read<station>(thread.station).sum, id);

  doca_dpa_completion* third = nullptr;
  ASSERT_OK(doca_dpa_completion_create(dpa, 1, &third));
  own(third, doca_dpa_completion_destroy);
  ASSERT_OK(doca_dpa_completion_set_thread(third, thread.object));
  EXPECT_EQ(doca_dpa_completion_start(third), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), HasSubstr("already has its 2"));
}

TEST_F(AsyncOps, CopiesFromTheHostToTheHeapWithOneReport) {
  std::vector<uint32_t> source(50'000);
  std::iota(source.begin(), source.end(), 1);
  const uint64_t size = source.size() * sizeof(uint32_t);
  const uint64_t target = allocate(size);
  const Completions results = copy({.to = target,
                                    .from = address_of(source.data()),
                                    .to_key = key_of(map_heap(target, size)),
                                    .from_key = key_of(map_host(source.data(), size)),
                                    .length = size},
                                   FLUSH);
  EXPECT_EQ(take(results).user_data, 7);
  EXPECT_EQ(counts_of(results)[0], 1);
  std::vector<uint32_t> copied(source.size());
  ASSERT_OK(doca_dpa_d2h_memcpy(dpa, copied.data(), target, size));
  EXPECT_EQ(copied, source);
}

TEST_F(AsyncOps, AFailedCopyReportsAndFlushesTheNext) {
  std::array<uint64_t, 2> words{};
  const uint32_t key = key_of(map_host(words.data(), sizeof words));
  const Completions results = copy({.to = address_of(&words),
                                    .from = address_of(&words) - 8,
                                    .to_key = key,
                                    .from_key = key,
                                    .length = 16},
                                   FLUSH);
  EXPECT_EQ(take(results).syndrome, 0x04);
  EXPECT_EQ(take(results).syndrome, 0x05);
  EXPECT_THAT(take_reports(), HasSubstr("the source is outside its mmap"));
}

TEST_F(AsyncOps, WhatIsNeverFlushedNeverRunsAndIsReported) {
  std::array<uint64_t, 2> words{1, 2};
  const uint32_t key = key_of(map_host(words.data(), sizeof words));
  copy({.to = address_of(&words[1]),
        .from = address_of(&words),
        .to_key = key,
        .from_key = key,
        .length = 8},
       0);
  destroy_made();
  EXPECT_EQ(words[1], 2);
  EXPECT_THAT(take_reports(), HasSubstr("warning: unflushed-post: 2 requests"));
}

TEST_F(AsyncOps, TheHostCopiesBetweenTheHeapAndBuffers) {
  std::array<uint64_t, 2> words{11, 22};
  doca_mmap* mmap = map_host(words.data(), sizeof words);
  doca_buf_inventory* inventory = nullptr;
  doca_buf* buffer = nullptr;
  ASSERT_OK(doca_buf_inventory_create(1, &inventory));
  own(inventory, doca_buf_inventory_destroy);
  ASSERT_OK(doca_buf_inventory_start(inventory));
  ASSERT_OK(doca_buf_inventory_buf_get_by_addr(inventory, mmap, &words[1], 8, &buffer));
  const uint64_t block = allocate(16);
  ASSERT_OK(doca_dpa_h2d_buf_memcpy(dpa, block, buffer, 8));
  EXPECT_EQ(read(block), 22);
  write(block, uint64_t{33});
  ASSERT_OK(doca_dpa_d2h_buf_memcpy(dpa, buffer, block, 8));
  EXPECT_EQ(words[1], 33);
  EXPECT_EQ(doca_dpa_d2h_buf_memcpy(dpa, buffer, block, 9), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("9 bytes"));
  ASSERT_OK(doca_buf_dec_refcount(buffer, nullptr));
}

using HostWaits = WithPaths<OneBuild>;

TEST_F(HostWaits, ForAKernelThroughAProgressEngine) {
  doca_pe* engine = nullptr;
  doca_sync_event* done = nullptr;
  ASSERT_OK(doca_pe_create(&engine));
  own(engine, doca_pe_destroy);
  ASSERT_OK(doca_sync_event_create(&done));
  own(done, doca_sync_event_destroy);
  const auto on_done = [](doca_sync_event_task_wait_eq* task, doca_data status,
                          doca_data /*unused*/) {
    *static_cast<doca_error_t*>(status.ptr) =
        doca_task_get_status(doca_sync_event_task_wait_eq_as_doca_task(task));
    doca_task_free(doca_sync_event_task_wait_eq_as_doca_task(task));
  };
  ASSERT_OK(doca_sync_event_add_publisher_location_dpa(done, dpa));
  ASSERT_OK(doca_sync_event_add_subscriber_location_cpu(done, device));
  ASSERT_OK(doca_sync_event_task_wait_eq_set_conf(done, on_done, on_done, 1));
  ASSERT_OK(doca_pe_connect_ctx(engine, doca_sync_event_as_ctx(done)));
  ASSERT_OK(doca_ctx_start(doca_sync_event_as_ctx(done)));
  own(doca_sync_event_as_ctx(done), doca_ctx_stop);

  doca_error_t status = DOCA_ERROR_IN_PROGRESS;
  doca_sync_event_task_wait_eq* task = nullptr;
  ASSERT_OK(doca_sync_event_task_wait_eq_alloc_init(done, 1, UINT64_MAX, {.ptr = &status}, &task));
  ASSERT_OK(doca_task_submit(doca_sync_event_task_wait_eq_as_doca_task(task)));
  const uint64_t gate = allocate(8);
  write(gate, uint64_t{0});
  launch(done, 2, spin_on_heap, gate);
  EXPECT_EQ(doca_pe_progress(engine), 0);
  write(gate, uint64_t{1});
  while (status == DOCA_ERROR_IN_PROGRESS) doca_pe_progress(engine);
  EXPECT_OK(status);
}

class Extensions : public WithPaths<EveryBuild> {
  void SetUp() override {
    setenv("SOFTDPA_SIDE", "dpu", 1);
    EveryBuild::SetUp();
  }
};
FOR_EVERY_BUILD(Extensions);

TEST_P(Extensions, TheirResourcesNeedDeviceSet) {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  doca_dev* subfunction = nullptr;
  ASSERT_OK(doca_devinfo_create_list(&list, &count));
  ASSERT_OK(doca_dev_open(list[count - 1], &subfunction));
  ASSERT_OK(doca_devinfo_destroy_list(list));
  own(subfunction, doca_dev_close);
  doca_dpa* extension = nullptr;
  uint64_t context = 0;
  ASSERT_OK(doca_dpa_device_extend(dpa, subfunction, &extension));
  own(extension, doca_dpa_destroy);
  ASSERT_OK(doca_dpa_get_dpa_handle(extension, &context));

  const Completions completions = make_completions(1, nullptr, extension);
  call(poll_as, context, completions.handle);
  EXPECT_EQ(take_reports(), "");
  call(poll_as, uint64_t{0}, completions.handle);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("error: wrong-device"),
                                    HasSubstr(line_of("device/completions.c", "poll_as"))));
}

}  // namespace
}  // namespace softdpa::test
