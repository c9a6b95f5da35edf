#include <random>

#include "dma_rig.h"
#include "support/stalls.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void export_and_sleep(uint32_t permissions, const ArmProcess::Tell& tell) {
  Rig rig(permissions);
  rig.memory.replace(0, 5, "hello");
  tell(rig.export_map());
  pause();
}

TEST(Dma, CopiesBetweenAnyListsAndAnyProcesses) {
  const ArmProcess arm(
      [](const auto& tell) { export_and_sleep(DOCA_ACCESS_FLAG_PCI_READ_WRITE, tell); });
  DmaRig rig;
  doca_mmap* const remote = rig.import_map(arm.hear());
  std::mt19937 random(1);
  const auto cut = [&](size_t size) {
    std::vector<size_t> sizes;
    for (; size != 0; size -= sizes.back()) sizes.push_back(1 + (random() % size));
    return sizes;
  };
  for (int round = 0; round < 5; ++round) {
    const size_t size = 1 + (random() % 80'000);
    for (size_t i = 0; i < size; ++i) rig.memory[i] = static_cast<char>(random());
    const std::array<std::pair<doca_mmap*, size_t>, 5> way{
        {{rig.map, 0}, {rig.map, size}, {remote, 0}, {remote, size}, {rig.map, 2 * size}}};
    for (size_t i = 1; i < way.size(); ++i) {
      ok(rig.copy(rig.list(way[i - 1].first, way[i - 1].second, cut(size), true),
                  rig.list(way[i].first, way[i].second, cut(size), false)));
    }
    EXPECT_TRUE(rig.memory.substr(0, size) == rig.memory.substr(2 * size, size)) << round;
  }
}

TEST(Dma, AppendsAndWaitsForAFlushAndTakesMoreThanItsQueue) {
  DmaRig rig(1000);
  rig.memory[0] = 'x';
  doca_buf* const from = rig.list(rig.map, 0, {1}, true);
  doca_buf* const to = rig.list(rig.map, 1, {2}, false);
  ok(rig.copy(from, to));
  ok(rig.copy(from, to));
  EXPECT_EQ(rig.memory.substr(0, 4), "xxx.");

  rig.results.clear();
  for (size_t i = 0; i < 1000; ++i) {
    ok(doca_task_submit_ex(rig.task(from, rig.list(rig.map, 3 + i, {1}, false)),
                           DOCA_TASK_SUBMIT_FLAG_NONE));
  }
  doca_dma_task_memcpy* extra = nullptr;
  EXPECT_EQ(doca_dma_task_memcpy_alloc_init(rig.dma, from, to, {}, &extra), DOCA_ERROR_NO_MEMORY);
  EXPECT_EQ(doca_pe_progress(rig.engine), 0);
  doca_ctx_flush_tasks(rig.context);
  rig.run_until([&] { return rig.results.size() == 1000; });
  EXPECT_EQ(rig.memory.find('.'), 1003);
}

TEST(Dma, AFailedTaskSaysWhyAndStopsTheContext) {
  DmaRig rig;
  doca_buf* const full = rig.list(rig.map, 0, {8}, true);
  doca_task* const bad =
      rig.task(rig.list(rig.map, 0, {8}, false), rig.list(rig.map, 8, {8}, false));
  const std::string printed = stderr_of([&] {
    EXPECT_EQ(doca_task_try_submit(bad), DOCA_ERROR_INVALID_VALUE);
    ok(doca_task_submit(rig.task(full, rig.list(rig.map, 16, {8}, false))));
    ok(doca_task_submit(bad));
    ok(doca_task_submit(rig.task(full, rig.list(rig.map, 24, {8}, false))));
    rig.await_state(rig.context, DOCA_CTX_STATE_IDLE);
  });
  EXPECT_THAT(rig.results, ElementsAre(DOCA_SUCCESS, DOCA_ERROR_IO_FAILED, DOCA_ERROR_IO_FAILED));
  EXPECT_THAT(printed,
              HasSubstr("note: completion-error: a DMA task fails: the source has no data"));
  ok(doca_ctx_start(rig.context));
  ok(rig.copy(full, rig.list(rig.map, 24, {8}, false)));
}

TEST(Dma, KeepsToAnExportsPermissionsAndOutlivesItsProcess) {
  ArmProcess arm([](const auto& tell) { export_and_sleep(DOCA_ACCESS_FLAG_PCI_READ_ONLY, tell); });
  DmaRig rig;
  doca_mmap* const remote = rig.import_map(arm.hear());
  EXPECT_EQ(rig.copy(rig.list(rig.map, 0, {5}, true), rig.list(remote, 0, {5}, false)),
            DOCA_ERROR_IO_FAILED);
  rig.await_state(rig.context, DOCA_CTX_STATE_IDLE);
  ok(doca_ctx_start(rig.context));
  ok(rig.copy(rig.list(remote, 0, {5}, true), rig.list(rig.map, 0, {5}, false)));
  EXPECT_EQ(rig.memory.substr(0, 6), "hello.");
  arm.kill();
  const std::string printed = stderr_of([&] {
    EXPECT_EQ(rig.copy(rig.list(remote, 0, {5}, true), rig.list(rig.map, 0, {5}, false)),
              DOCA_ERROR_IO_FAILED);
  });
  EXPECT_THAT(printed,
              testing::ContainsRegex("warning: peer-gone: .* in process [0-9]+, which died"));
}

TEST(Dma, AFirstCopyFromTheExportOfAKilledProcessIsPeerGone) {
  ArmProcess arm([](const auto& tell) { export_and_sleep(DOCA_ACCESS_FLAG_PCI_READ_ONLY, tell); });
  DmaRig rig;
  doca_mmap* const remote = rig.import_map(arm.hear());
  arm.kill();
  doca_task* const task =
      rig.task(rig.list(remote, 0, {5}, true), rig.list(rig.map, 0, {5}, false));
  const int submitted = __LINE__ + 2;
  const std::string printed = stderr_of([&] {
    ok(doca_task_submit(task));
    rig.run_until([&] { return !rig.results.empty(); });
  });
  EXPECT_THAT(rig.results, ElementsAre(DOCA_ERROR_IO_FAILED));
  EXPECT_THAT(printed, AllOf(HasSubstr("warning: peer-gone: "),
                             HasSubstr("doca_mmap_create_from_export  rig.h:"),
                             HasSubstr("dma_test.cpp:" + std::to_string(submitted))));
}

TEST(Dma, TasksThatNobodyFlushesOrProgressesAreStalls) {
  make_stalls_wait_for_tests();
  DmaRig rig;
  const auto task = [&] {
    return rig.task(rig.list(rig.map, 0, {5}, true), rig.list(rig.map, 8, {5}, false));
  };
  EXPECT_EQ(stderr_of(let_a_stall_pass), "");

  ok(doca_task_submit_ex(task(), 0));
  EXPECT_THAT(stderr_of(let_a_stall_pass),
              AllOf(testing::StartsWith(
                        "softdpa: warning: unflushed-post: 1 task submitted to the DMA context"),
                    HasSubstr("doca_ctx_start  dma_rig.h:")));
  doca_ctx_flush_tasks(rig.context);
  EXPECT_THAT(
      stderr_of(let_a_stall_pass),
      AllOf(testing::StartsWith(
                "softdpa: warning: pe-not-progressed: 1 task of the DMA context has finished"),
            HasSubstr("doca_pe_create  rig.h:")));

  // An engine that is slow, but gets on, has no stall.
  for (int count = 0; count < 6; ++count) ok(doca_task_submit(task()));
  const std::string printed = stderr_of([&] {
    while (doca_pe_progress(rig.engine) != 0) runtime::monitor().look(2 * test_stall_time);
    let_a_stall_pass();
  });
  EXPECT_EQ(printed, "");
  EXPECT_EQ(rig.results.size(), 7U);
}

TEST(Dma, KeepsABufferThatIsReleasedInFlight) {
  DmaRig rig;
  rig.memory[0] = 'x';
  doca_buf_inventory* inventory = nullptr;
  doca_buf* to = nullptr;
  ok(doca_buf_inventory_create(1, &inventory));
  ok(doca_buf_inventory_start(inventory));
  ok(doca_buf_inventory_buf_get_by_addr(inventory, rig.map, &rig.memory[1], 1, &to));
  ok(doca_task_submit(rig.task(rig.list(rig.map, 0, {1}, true), to)));
  ok(doca_buf_dec_refcount(to, nullptr));
  EXPECT_EQ(doca_buf_inventory_buf_get_by_addr(inventory, rig.map, &rig.memory[2], 1, &to),
            DOCA_ERROR_NO_MEMORY);
  EXPECT_THAT(
      stderr_of([&] { EXPECT_EQ(doca_buf_inventory_destroy(inventory), DOCA_ERROR_IN_USE); }),
      HasSubstr("lifecycle: doca_buf_inventory_destroy: tasks in flight still use 1 buffers"));
  rig.run_until([&] { return !rig.results.empty(); });
  EXPECT_THAT(rig.results, ElementsAre(DOCA_SUCCESS));
  EXPECT_EQ(rig.memory.substr(0, 3), "xx.");
  ok(doca_buf_inventory_destroy(inventory));
}

TEST(Dma, RefusesAnMmapOfAnotherDevice) {
  Rig other(DOCA_ACCESS_FLAG_PCI_READ_WRITE, 1);
  DmaRig rig;
  const std::string printed = stderr_of([&] {
    EXPECT_EQ(rig.copy(rig.list(other.map, 0, {1}, true), rig.list(rig.map, 0, {1}, false)),
              DOCA_ERROR_IO_FAILED);
  });
  EXPECT_THAT(printed, HasSubstr("an mmap does not have mlx5_0; call doca_mmap_add_dev"));
}

}  // namespace
}  // namespace softdpa::test
