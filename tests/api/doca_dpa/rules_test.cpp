// Each rule with its correct twin first, which must pass in silence.
#include <memory>

#include "fixture.h"
#include "runtime/environment.h"

extern "C" doca_dpa_func_t write_range, write_by_rank, read_unaligned, copy_bytes, log_string,
    table_address, call_address, add_atomically, misbehave, recurse, use_stack, spin_on_word,
    set_event, use_table;

namespace softdpa::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class Rules : public EveryBuild {
 protected:
  /// The report of an RPC that must be the first thing to go wrong.
  template <class... Args>
  std::string crash(doca_dpa_func_t* rpc, Args... arguments) {
    EXPECT_EQ(take_reports(), "");
    EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
    EXPECT_EQ(try_call(rpc, arguments...), DOCA_ERROR_DRIVER);
    EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);
    return take_reports();
  }

  void restart() {
    ASSERT_OK(doca_dpa_stop(dpa));
    ASSERT_OK(doca_dpa_start(dpa));
  }

  static auto is(const std::string& rule, const std::string& mark) {
    return AllOf(StartsWith("softdpa: error: " + rule + ": "),
                 HasSubstr(place_of("faults.c", mark)));
  }

  static std::string host_line(int line) { return fmt::format("rules_test.cpp:{}\n", line); }
};

TEST_P(Rules, HeapOverflowIsExactToTheByte) {
  uint64_t block = 0;
  const int allocated = __LINE__ + 1;
  ASSERT_OK(doca_dpa_mem_alloc(dpa, 46, &block));
  call(write_range, block, 0L, 45L);
  EXPECT_THAT(crash(write_range, block, 0L, 46L),
              AllOf(is("heap-overflow", "put_byte"), HasSubstr("1-byte write by RPC write_range"),
                    HasSubstr("called from put_bytes  " + place_of("faults.c", "put_bytes")),
                    HasSubstr("called from write_range  " + place_of("faults.c", "write_range")),
                    HasSubstr("0 bytes after a 46-byte device allocation"),
                    HasSubstr("doca_dpa_mem_alloc  " + host_line(allocated))));
  restart();
  EXPECT_THAT(crash(write_range, allocate(46), -1L, 0L), HasSubstr("1 byte before a 46-byte"));
  restart();
  block = allocate(46);
  call(read_unaligned, block + 38);
  EXPECT_THAT(crash(read_unaligned, block + 39), is("heap-overflow", "read_unaligned"));
  restart();
  block = allocate(1 << 30);
  call(write_range, block, (1L << 30) - 10, (1L << 30) - 1);
  EXPECT_THAT(crash(write_range, block, 1L << 30, 1L << 30), is("heap-overflow", "put_byte"));
}

TEST_P(Rules, LibraryCallsAreCheckedToo) {
  const uint64_t from = allocate(101);
  call(copy_bytes, allocate(101), from, 101UL);
  EXPECT_THAT(crash(copy_bytes, allocate(100), from, 101UL), is("heap-overflow", "copy_bytes"));
  restart();
  const uint64_t text = allocate(4);
  call(log_string, text);
  ASSERT_OK(doca_dpa_memset(dpa, text, 'x', 4));
  EXPECT_THAT(crash(log_string, text), is("heap-overflow", "log_string"));
}

TEST_P(Rules, UseAfterFree) {
  for (const size_t size : {256, 64 << 20}) {
    const uint64_t block = allocate(size);
    call(read_unaligned, block + size / 2);
    const int freed = __LINE__ + 1;
    ASSERT_OK(doca_dpa_mem_free(dpa, block));
    allocate(size);
    EXPECT_THAT(crash(read_unaligned, block + size / 2),
                AllOf(is("use-after-free", "read_unaligned"),
                      HasSubstr(fmt::format("{} bytes into a {}-byte", size / 2, size)),
                      HasSubstr("doca_dpa_mem_free  " + host_line(freed))));
    restart();
  }
}

TEST_P(Rules, AFreeUnderASpinningKernelIsSeen) {
  const uint64_t flag = allocate(8);
  doca_sync_event* const done = make_event();
  launch(done, 2, spin_on_word, flag);
  ASSERT_OK(doca_dpa_mem_free(dpa, flag));
  EXPECT_EQ(doca_sync_event_wait_gt(done, 0, ~0UL), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), StartsWith("softdpa: error: use-after-free: 8-byte read by rank"));
}

TEST_P(Rules, HostPointer) {
  const auto on_heap = std::make_unique<uint64_t>();
  const uint64_t on_stack = 0;
  for (const uint64_t* pointer : {&on_stack, static_cast<const uint64_t*>(on_heap.get())}) {
    EXPECT_THAT(crash(read_unaligned, pointer),
                AllOf(is("host-pointer", "read_unaligned"), HasSubstr("doca_dpa_mem_alloc")));
    restart();
  }
}

TEST_P(Rules, BadAddress) {
  for (const uint64_t address :
       {0UL, 24UL, 1UL << 63, ~0UL, (1UL << 40) - 4, (1UL << 40) + (1UL << 32)}) {
    EXPECT_THAT(crash(read_unaligned, address), is("bad-address", "read_unaligned")) << address;
    restart();
  }
  call(write_range, call(table_address, 0), 0L, 15L);
  EXPECT_THAT(
      crash(write_range, call(table_address, 1), 3L, 3L),
      AllOf(is("bad-address", "put_byte"), HasSubstr("3 bytes into the 16-byte constant_table")));
  restart();
  call(call_address, 1UL);
  EXPECT_THAT(crash(call_address, 0UL),
              AllOf(is("bad-address", "call_address"), HasSubstr("jump to nowhere")));
  restart();
  const uint64_t block = allocate(16);
  call(add_atomically, block + 8);
  EXPECT_THAT(crash(add_atomically, block + 4),
              AllOf(is("bad-address", "add_atomically"), HasSubstr("misaligned")));
}

TEST_P(Rules, IllegalInstruction) {
  call(misbehave, 0);
  int how = 0;
  for (const auto& [mark, words] : {std::pair{"trap", "trap in RPC"},
                                    {"floating_point", "0x02b57553"},
                                    {"ecall", "0x00000073"}}) {
    EXPECT_THAT(crash(misbehave, ++how), AllOf(is("illegal-instruction", mark), HasSubstr(words)));
    restart();
  }
}

TEST_P(Rules, StackOverflow) {
  EXPECT_EQ(call(recurse, 13UL), 13U);
  EXPECT_THAT(crash(recurse, 16UL),
              AllOf(is("stack-overflow", "recurse"), HasSubstr("and has 8184"),
                    ContainsRegex("5..-byte frame, 1. times  descend  " +
                                  place_of("faults.c", "descend"))));
  restart();
  call(use_stack, 8000UL);
  EXPECT_THAT(crash(use_stack, 8185UL), is("stack-overflow", "use_stack"));
  restart();
  EXPECT_THAT(crash(use_stack, 1UL << 30), is("stack-overflow", "use_stack"));
}

TEST_P(Rules, ACrashEndsEveryThreadAndEveryWait) {
  doca_sync_event* const done = make_event();
  const uint64_t block = allocate(4 * 63);
  launch(done, 63, write_by_rank, block);
  wait_for(done, 1);
  launch(done, 8, spin_on_word, allocate(8));
  launch(done, 64, write_by_rank, block);
  EXPECT_EQ(doca_sync_event_wait_gt(done, 1, ~0UL), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), AllOf(is("heap-overflow", "write_by_rank"),
                                    HasSubstr("rank 63 of kernel write_by_rank"),
                                    HasSubstr("doca_dpa_kernel_launch_update_add  fixture.h:")));
  EXPECT_EQ(try_call(misbehave, 0), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(),
              HasSubstr("note: lifecycle: doca_dpa_rpc: the DPA context had a fatal error"));
  EXPECT_OK(doca_dpa_mem_free(dpa, block));
}

TEST_P(Rules, StaleHandle) {
  doca_sync_event* const event = make_event();
  const uint64_t handle = handle_of(event);
  call(set_event, 0UL, handle, 1UL);
  ASSERT_OK(doca_sync_event_stop(event));
  EXPECT_THAT(
      crash(set_event, 0UL, handle, 1UL),
      AllOf(StartsWith("softdpa: error: stale-handle: "),
            HasSubstr(place_of("kernels.c", "set_event")), HasSubstr("doca_sync_event_stop")));
  restart();
  EXPECT_THAT(crash(set_event, 0UL, handle, 1UL), HasSubstr("from before a stop"));
  restart();
  EXPECT_THAT(crash(set_event, 0UL, 0UL, 1UL), HasSubstr("0x0 is no sync event handle"));
  restart();
  EXPECT_THAT(crash(use_table, handle_of(make_event()), 1U),
              HasSubstr("a sync event handle is used as a hash table handle"));
}

TEST_P(Rules, WrongContextIsOnlyAWarning) {
  call(misbehave, 4);
  EXPECT_THAT(take_reports(), AllOf(StartsWith("softdpa: warning: wrong-context: "),
                                    HasSubstr(place_of("faults.c", "not_a_thread"))));
}

TEST_P(Rules, BadFree) {
  const uint64_t block = allocate(64);
  const int inside = __LINE__ + 1;
  EXPECT_EQ(doca_dpa_mem_free(dpa, block + 8), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(),
              AllOf(StartsWith("softdpa: error: bad-free: "), HasSubstr("8 bytes into a 64-byte"),
                    HasSubstr(host_line(inside))));
  const int freed = __LINE__ + 1;
  EXPECT_OK(doca_dpa_mem_free(dpa, block));
  EXPECT_OK(doca_dpa_mem_free(dpa, 0));
  EXPECT_EQ(take_reports(), "");
  EXPECT_EQ(doca_dpa_mem_free(dpa, block), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(),
              AllOf(StartsWith("softdpa: error: bad-free: double free"),
                    ContainsRegex("freed +doca_dpa_mem_free  " + host_line(freed))));
}

TEST_P(Rules, WrongFunction) {
  call(recurse, 0UL);
  EXPECT_EQ(try_call(write_by_rank, 0UL), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(),
              StartsWith("softdpa: error: wrong-function: write_by_rank is marked __dpa_global__"));
  const int launched = __LINE__ + 1;
  const auto code = doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, nullptr, 0, 1, recurse, 0UL);
  EXPECT_EQ(code, DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(),
              AllOf(StartsWith("softdpa: error: wrong-function: recurse is marked __dpa_rpc__"),
                    HasSubstr("doca_dpa_kernel_launch_update_set  " + host_line(launched))));
  EXPECT_EQ(try_call(+[] {}), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("not one of app app_O"));
}

TEST_P(Rules, ArgumentMismatch) {
  const uint64_t block = allocate(8);
  uint64_t result = 0;
  EXPECT_OK(doca_dpa_rpc(dpa, write_range, &result, block, 0L, 0L));
  call(table_address, 1UL);  // Widths are not compared.
  EXPECT_EQ(take_reports(), "");

  const int too_few = __LINE__ + 1;
  EXPECT_EQ(doca_dpa_rpc(dpa, write_range, &result, block, 1L), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(
      take_reports(),
      AllOf(StartsWith("softdpa: error: argument-mismatch: write_range is given too few"),
            HasSubstr("doca_dpa_rpc  " + host_line(too_few)), ContainsRegex("declared .*int64_t")));
  EXPECT_EQ(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, nullptr, 0, 1, write_by_rank),
            DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("write_by_rank is given too few"));
  EXPECT_EQ(read(block), 1U);

  call(write_range, block, 1L, 1L, 7, 8, 9, 10);
  EXPECT_THAT(take_reports(), HasSubstr("write_range is given too many"));
  EXPECT_EQ(read(block), 0x101U);
  EXPECT_OK((doca_dpa_rpc)(dpa, write_range, &result, block, 2L, 2L, 7));
  EXPECT_EQ(read(block), 0x10101U);
}

TEST_P(Rules, LaunchNeverReady) {
  doca_sync_event* const wait = make_event();
  const uint64_t at = allocate(4);
  const int launched = __LINE__ + 2;
  for (const uint64_t threshold : {4, 5})
    doca_dpa_kernel_launch_update_set(dpa, wait, threshold, nullptr, 0, 1, write_by_rank, at);
  ASSERT_OK(doca_sync_event_update_set(wait, 4));
  ASSERT_OK(doca_dpa_stop(dpa));
  EXPECT_THAT(
      take_reports(),
      AllOf(StartsWith("softdpa: warning: launch-never-ready: kernel write_by_rank never ran: "
                       "its wait event is 4, and the threshold is 5"),
            HasSubstr(host_line(launched))));
}

TEST_P(Rules, ThreadLimit) {
  std::array<doca_dpa_thread*, 257> threads{};
  const int started = __LINE__ + 5;
  for (doca_dpa_thread*& thread : threads) {
    EXPECT_EQ(&thread == &threads.back() ? take_reports() : "", "");
    ASSERT_OK(doca_dpa_thread_create(dpa, &thread));
    ASSERT_OK(doca_dpa_thread_set_func_arg(thread, write_by_rank, 0));
    ASSERT_OK(doca_dpa_thread_start(thread));
  }
  EXPECT_THAT(take_reports(),
              AllOf(StartsWith("softdpa: warning: thread-limit: "), HasSubstr(host_line(started))));
  for (doca_dpa_thread* thread : threads) EXPECT_OK(doca_dpa_thread_destroy(thread));
}

TEST_P(Rules, Lifecycle) {
  restart();
  EXPECT_EQ(take_reports(), "");
  const int again = __LINE__ + 1;
  EXPECT_EQ(doca_dpa_start(dpa), DOCA_ERROR_BAD_STATE);
  EXPECT_THAT(take_reports(), AllOf(StartsWith("softdpa: note: lifecycle: doca_dpa_start: "),
                                    HasSubstr(host_line(again))));
}

FOR_EVERY_BUILD(Rules);

using HostRules = DpaTest;

TEST_F(HostRules, ABadCopyChangesNothing) {
  start();
  std::vector<char> bytes(5001, 1);
  const uint64_t block = allocate(5000);
  EXPECT_EQ(doca_dpa_h2d_memcpy(dpa, block, bytes.data(), 5001), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(),
              StartsWith("softdpa: error: heap-overflow: 5001-byte write by the host"));
  EXPECT_EQ(doca_dpa_memset(dpa, block + 1, 1, SIZE_MAX), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), StartsWith("softdpa: error: heap-overflow: "));
  EXPECT_EQ(read(block), 0U);
  EXPECT_EQ(doca_dpa_d2h_memcpy(dpa, bytes.data(), reinterpret_cast<uint64_t>(bytes.data()), 8),
            DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), StartsWith("softdpa: error: host-pointer: "));
  EXPECT_EQ(doca_dpa_d2h_memcpy(dpa, reinterpret_cast<void*>(block), block, 8),
            DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), HasSubstr("is a device address"));
  ASSERT_OK(doca_dpa_mem_free(dpa, block));
  EXPECT_EQ(doca_dpa_d2h_memcpy(dpa, bytes.data(), block, 5000), DOCA_ERROR_INVALID_VALUE);
  EXPECT_THAT(take_reports(), StartsWith("softdpa: error: use-after-free: "));
  EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
}

TEST_F(HostRules, NoStackAndNoOtherContextLiesWhereAnOverflowLands) {
  start();
  const uint64_t block = allocate(100);
  call(recurse, 1UL);
  for (uint64_t offset = 100; offset < 200'000; offset += 1000) {
    ASSERT_EQ(doca_dpa_memset(dpa, block + offset, 0, 1), DOCA_ERROR_INVALID_VALUE) << offset;
  }
  EXPECT_THAT(take_reports(), StartsWith("softdpa: error: heap-overflow: "));
  ASSERT_OK(doca_dpa_stop(dpa));
  ASSERT_OK(doca_dpa_start(dpa));
  allocate(100);
  EXPECT_EQ(try_call(read_unaligned, block), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), HasSubstr("from another context, or from before a stop"));
}

TEST_F(HostRules, ACrashLeavesAnotherContextOnItsEventAlone) {
  start();
  doca_sync_event* const shared = make_event();
  ASSERT_OK(
      doca_dpa_kernel_launch_update_add(dpa, shared, 1, shared, 1, 1, write_by_rank, allocate(4)));
  doca_dpa* other = nullptr;
  uint64_t unused = 0;
  ASSERT_OK(doca_dpa_create(device, &other));
  ASSERT_OK(doca_dpa_set_app(other, app_O0));
  ASSERT_OK(doca_dpa_start(other));
  ASSERT_OK(doca_sync_event_get_dpa_handle(shared, other, &unused));
  EXPECT_EQ(doca_dpa_rpc(other, misbehave, &unused, 1), DOCA_ERROR_DRIVER);
  EXPECT_THAT(take_reports(), testing::Not(HasSubstr("launch-never-ready")));
  ASSERT_OK(doca_sync_event_update_set(shared, 1));
  wait_for(shared, 2);
  EXPECT_OK(doca_dpa_destroy(other));
}

}  // namespace
}  // namespace softdpa::test
