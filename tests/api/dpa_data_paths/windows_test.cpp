#include <atomic>

#include "paths.h"

extern "C" doca_dpa_func_t await_window, increment_bytes, open_and_spin, read_around_change,
    read_buffer, spin_on_window, swap_word;

namespace softdpa::test {
namespace {

class Windows : public WithPaths<EveryBuild> {
 protected:
  uint32_t map_words(uint32_t access = any_access) {
    return key_of(map_host(words.data(), sizeof words, access));
  }
  uint64_t base() const { return address_of(words.data()); }

  /// Runs a kernel that sets an event to 1 and waits for 2. Meanwhile the host stores to words 0
  /// and 2.
  template <class Last>
  void change_under(doca_dpa_func_t* kernel, uint32_t key, Last last) {
    doca_sync_event* step = make_event();
    doca_sync_event* done = make_event();
    launch(done, 1, kernel, key, base(), handle_of(step), last);
    wait_for(step, 1);
    EXPECT_EQ(words[1], 0);
    words[0] = words[2] = 6;
    ASSERT_OK(doca_sync_event_update_set(step, 2));
    wait_for(done, 1);
  }

  alignas(64) std::array<uint64_t, 8> words{};
};
FOR_EVERY_BUILD(Windows);

TEST_P(Windows, LoadAndStoreMoreThanTheCacheHoldsAtAnyAlignment) {
  std::vector<int8_t> bytes(5002, -3);
  const uint32_t key = key_of(map_host(&bytes[1], 5000));
  EXPECT_EQ(static_cast<int64_t>(call(increment_bytes, key, address_of(&bytes[1]), 5000, 1)),
            -15000);
  EXPECT_EQ(std::ranges::count(bytes, -2), 5000);
  EXPECT_EQ(bytes.front() + bytes.back(), -6);
  for (uint64_t offset = 1; offset < 70; offset += 3) {
    call(swap_word, key, address_of(&bytes[offset]), 0x0102030405060708 + offset);
    EXPECT_EQ(call(swap_word, key, address_of(&bytes[offset]), uint64_t{0}),
              0x0102030405060708 + offset);
  }
}

TEST_P(Windows, AreNotCoherentAndWriteBackOnlyWhatWasStored) {
  const uint64_t seen = allocate(24);
  words[0] = 5;
  change_under(read_around_change, map_words(), seen);
  EXPECT_THAT((read<std::array<uint64_t, 3>>(seen)), testing::ElementsAre(5, 5, 6));
  EXPECT_EQ(words[1], 77);
  EXPECT_EQ(words[2], 6);
}

TEST_P(Windows, StoresWithNoWritebackAreLostAndReported) {
  call(increment_bytes, map_words(), base(), 8, 0);
  EXPECT_EQ(words[0], 0);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("warning: window-writeback"),
                                    HasSubstr(line_of("device/windows.c", "increment"))));
}

TEST_P(Windows, PollingWithNoInvalidateIsReported) {
  const uint32_t key = map_words();
  change_under(await_window, key, 1);
  EXPECT_EQ(take_reports(), "");
  words[0] = 0;
  change_under(await_window, key, 0);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("warning: window-stale"),
                                    HasSubstr(line_of("device/windows.c", "await"))));
}

TEST_P(Windows, ASpinnerSeesTheHostsStore) {
  doca_sync_event* done = make_event();
  launch(done, 8, spin_on_window, map_words(), base());
  std::atomic_ref(words[0]).store(1);
  wait_for(done, 1);
}

TEST_P(Windows, OneByteOutsideIsFatal) {
  EXPECT_EQ(try_call(increment_bytes, map_words(), base(), 65, 1), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), AllOf(HasSubstr("error: window-range"), HasSubstr("offset 64"),
                                    HasSubstr(line_of("device/windows.c", "increment"))));
}

TEST_P(Windows, OneThatIsDestroyedUnderARunningKernelIsFatal) {
  doca_sync_event* done = make_event();
  doca_sync_event* opened = make_event();
  doca_mmap* mmap = map_host(words.data(), sizeof words);
  launch(done, 1, open_and_spin, key_of(mmap), base(), handle_of(opened));
  wait_for(opened, 1);
  destroy_made();
  EXPECT_EQ(doca_sync_event_wait_gt(done, 0, ~0UL), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), AllOf(testing::StartsWith("softdpa: error: window-range"),
                                    HasSubstr(line_of("device/windows.c", "opened"))));
}

class WindowMaps : public WithPaths<OneBuild> {
 protected:
  std::array<uint64_t, 4> words{100, 200, 300, 400};
};

TEST_F(WindowMaps, AReadOnlyMapTakesNoStore) {
  const uint32_t key = key_of(map_host(&words, sizeof words, DOCA_ACCESS_FLAG_LOCAL_READ_ONLY));
  EXPECT_EQ(try_call(swap_word, key, address_of(&words), uint64_t{1}), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("read-only mmap"));
}

TEST_F(WindowMaps, AStoppedMapHasNoWindow) {
  doca_mmap* mmap = map_host(&words, sizeof words);
  const uint32_t key = key_of(mmap);
  ASSERT_OK(doca_mmap_stop(mmap));
  EXPECT_EQ(try_call(swap_word, key, address_of(&words), uint64_t{1}), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("stale-handle"));
}

TEST_F(WindowMaps, ReachAcrossPci) {
  const void* descriptor = nullptr;
  size_t size = 0;
  doca_mmap* exported = map_host(
      &words, sizeof words, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_PCI_READ_WRITE);
  ASSERT_OK(doca_mmap_export_pci(exported, device, &descriptor, &size));
  doca_mmap* imported = nullptr;
  ASSERT_OK(doca_mmap_create_from_export(nullptr, descriptor, size, device, &imported));
  own(imported, doca_mmap_destroy);
  EXPECT_EQ(call(swap_word, key_of(imported), address_of(&words[2]), uint64_t{9}), 300);
  EXPECT_EQ(words[2], 9);
}

TEST_F(WindowMaps, BufferArraysAreLaidOutEndToEndAndChecked) {
  const uint64_t array = make_array(map_host(&words, sizeof words), 3, 8, 8);
  EXPECT_EQ(call(read_buffer, array, 0), 208);
  EXPECT_EQ(call(read_buffer, array, 2), 408);
  EXPECT_EQ(try_call(read_buffer, array, 3), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("has no element 3"));
}

}  // namespace
}  // namespace softdpa::test
