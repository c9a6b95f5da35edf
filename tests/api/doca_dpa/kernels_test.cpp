// RPCs, launches and the device's library.
#include <thread>

#include "base/file.h"
#include "fixture.h"

extern "C" doca_dpa_func_t combine, count_calls, load_word, store_rank, append_digit, contend,
    spin_on_word, poll_event, take_turns, set_event, use_table, log_all, log_formats;

namespace softdpa::test {
namespace {

using Kernels = EveryBuild;

TEST_P(Kernels, ArgumentsArriveByValue) {
  const mixed first{.tag = 200, .values = {0, 0, 0, 0, 0, 0, 0, 0, 1UL << 40}};
  const mixed second{.values = {5000}, .last = -30};
  EXPECT_EQ(call(combine, -7, first, 0x80000000U, second), (1UL << 40) + 0x80000000U + 5163);
}

TEST_P(Kernels, EachStartHasFreshStatics) {
  EXPECT_EQ(call(count_calls), 41U);
  EXPECT_EQ(call(count_calls), 42U);
  ASSERT_OK(doca_dpa_stop(dpa));
  ASSERT_OK(doca_dpa_start(dpa));
  EXPECT_EQ(call(count_calls), 41U);
}

TEST_P(Kernels, CompletionComesOnceAfterAllRanks) {
  const uint64_t slots = allocate(128 * 8);
  doca_sync_event* const done = make_event();
  ASSERT_OK(
      doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, done, 77, 128, store_rank, slots, 1000UL));
  ASSERT_OK(doca_sync_event_wait_eq(done, 77, ~0UL));
  for (uint64_t rank = 0; rank < 128; ++rank) EXPECT_EQ(read(slots + 8 * rank), 1000 + rank * 128);
}

TEST_P(Kernels, OnlyEventsOrderLaunches) {
  const uint64_t number = allocate(8);
  doca_sync_event* const step = make_event();
  for (const uint64_t digit : {3, 1, 2})
    ASSERT_OK(doca_dpa_kernel_launch_update_add(dpa, step, digit, step, 1, 1, append_digit, number,
                                                digit));
  EXPECT_EQ(call(load_word, number), 0U);
  uint64_t before = 9;
  ASSERT_OK(doca_sync_event_update_add(step, 1, &before));
  wait_for(step, 4);
  EXPECT_EQ(before, 0U);
  EXPECT_EQ(read(number), 123U);
}

TEST_P(Kernels, AtomicsAreRealAcross256Threads) {
  const uint64_t words = allocate(40);
  doca_sync_event* const done = make_event();
  for (int half = 0; half < 2; ++half) launch(done, 128, contend, words, 256U, 200U);
  wait_for(done, 2);
  EXPECT_THAT((read<std::array<uint64_t, 5>>(words)),
              testing::ElementsAre(256, 51200, 51200, 0, 51200));
}

TEST_P(Kernels, SpinnersLetOthersRunAndSeeTheirRelease) {
  const uint64_t flag = allocate(8);
  doca_sync_event *const done = make_event(), *const release = make_event();
  launch(done, 128, spin_on_word, flag);
  launch(done, 127, poll_event, handle_of(release));
  launch(done, 1, append_digit, allocate(8), 1UL);
  wait_for(done, 1);
  write(flag, 1UL);
  wait_for(done, 2);
  call(set_event, 0UL, handle_of(release), 1UL);
  wait_for(done, 3);
}

TEST_P(Kernels, ADeviceWaitBlocksUntilItsMaskedValue) {
  const uint64_t number = allocate(8);
  doca_sync_event *const done = make_event(), *const turn = make_event();
  ASSERT_OK(doca_sync_event_update_set(turn, 0x100));
  launch(done, 6, take_turns, handle_of(turn), number);
  EXPECT_EQ(call(load_word, number), 0U);
  ASSERT_OK(doca_sync_event_update_add(turn, 1, nullptr));
  wait_for(done, 1);
  EXPECT_EQ(read(number), 543210U);
}

TEST_P(Kernels, LogFormatsAsPrintfDoes) {
  testing::internal::CaptureStdout();
  const uint64_t printed = call(log_formats);
  EXPECT_EQ(
      testing::internal::GetCapturedStdout(),
      "-1 4294967295 -1 2345 -5 8 0x10000000000 z|   ab|cd   |ok|7   |+0042|0x10 % 2.5\n%n%y%");
  EXPECT_EQ(printed, 5U);
}

FOR_EVERY_BUILD(Kernels);

using DeviceLibrary = DpaTest;

TEST_F(DeviceLibrary, LogAndTraceGoToTheirFiles) {
  const TempDir folder;
  write_file(folder / "log", "from an earlier run");
  create();
  ASSERT_OK(doca_dpa_set_log_level(dpa, DOCA_DPA_DEV_LOG_LEVEL_WARNING));
  ASSERT_OK(doca_dpa_log_file_set_path(dpa, (folder / "log").c_str()));
  ASSERT_OK(doca_dpa_trace_file_set_path(dpa, (folder / "trace").c_str()));
  EXPECT_EQ(doca_dpa_log_file_set_path(dpa, (folder / "no/folder").c_str()),
            DOCA_ERROR_OPERATING_SYSTEM);
  EXPECT_THAT(take_reports(), testing::HasSubstr("No such file or directory"));
  ASSERT_OK(doca_dpa_start(dpa));
  call(log_all);
  EXPECT_EQ(read_file(folder / "log"), "error\nwarning\n");
  EXPECT_EQ(read_file(folder / "trace"), "0x1 0x2 0x3 0xabc 0xffffffffffffffff\n");
}

TEST_F(DeviceLibrary, AHashTableHoldsItsRoundedSize) {
  start();
  doca_dpa_hash_table* table = nullptr;
  uint64_t handle = 0;
  ASSERT_OK(doca_dpa_hash_table_create(dpa, 5, &table));
  ASSERT_OK(doca_dpa_hash_table_get_dpa_handle(table, &handle));
  EXPECT_EQ(call(use_table, handle, 8U), 1000U + 3 + 4 + 5 + 6 + 7);
  EXPECT_EQ(try_call(use_table, handle, 9U), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), testing::HasSubstr("whose 8 entries are all taken"));
  EXPECT_OK(doca_dpa_hash_table_destroy(table));
}

TEST_F(DeviceLibrary, HostThreadsShareAContext) {
  start();
  std::vector<std::jthread> threads;
  for (uint64_t thread = 1; thread <= 4; ++thread) {
    threads.emplace_back([this, thread, done = make_event()] {
      for (uint64_t round = 1; round <= 200; ++round) {
        const uint64_t word = allocate(8);
        launch(done, 1, append_digit, word, thread);
        wait_for(done, round);
        uint64_t value = 0;
        EXPECT_OK(doca_dpa_rpc(dpa, load_word, &value, word));
        EXPECT_EQ(value, thread);
        EXPECT_OK(doca_dpa_mem_free(dpa, word));
      }
    });
  }
}

}  // namespace
}  // namespace softdpa::test
