#include <doca_buf_pool.h>
#include <doca_graph.h>

#include <random>

#include "rig.h"
#include "support/stalls.h"

namespace softdpa::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct DmaRig : Rig {
  explicit DmaRig(uint32_t tasks = 8) {
    const auto callback = record_and_free<doca_dma_task_memcpy, doca_dma_task_memcpy_as_task>;
    ok(doca_dma_create(device, &dma));
    context = doca_dma_as_ctx(dma);
    ok(doca_dma_task_memcpy_set_conf(dma, callback, callback, tasks));
    ok(doca_ctx_set_user_data(context, {.ptr = &results}));
    ok(doca_pe_connect_ctx(engine, context));
    ok(doca_ctx_start(context));
  }
  ~DmaRig() {
    stop(context);
    ok(doca_dma_destroy(dma));
  }

  doca_task* task(doca_buf* from, doca_buf* to) const {
    doca_dma_task_memcpy* made = nullptr;
    ok(doca_dma_task_memcpy_alloc_init(dma, from, to, {}, &made));
    return doca_dma_task_memcpy_as_task(made);
  }

  doca_error_t copy(doca_buf* from, doca_buf* to) {
    results.clear();
    ok(doca_task_submit(task(from, to)));
    run_until([&] { return !results.empty(); });
    return results.at(0);
  }

  doca_dma* dma = nullptr;
  doca_ctx* context = nullptr;
  Results results;
};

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
                    HasSubstr("doca_ctx_start  dma_test.cpp:")));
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

TEST(Contexts, SayWhichCallIsMissingAndWhatIsAlive) {
  DmaRig rig;
  doca_task* const task = rig.task(nullptr, nullptr);
  const std::string printed = stderr_of([&] {
    EXPECT_EQ(doca_dma_destroy(rig.dma), DOCA_ERROR_IN_USE);
    EXPECT_EQ(doca_pe_destroy(rig.engine), DOCA_ERROR_IN_USE);
    EXPECT_EQ(doca_ctx_stop(rig.context), DOCA_ERROR_IN_PROGRESS);
    EXPECT_EQ(doca_task_submit(task), DOCA_ERROR_BAD_STATE);
    EXPECT_EQ(doca_dma_destroy(rig.dma), DOCA_ERROR_IN_USE);
  });
  EXPECT_THAT(
      printed,
      HasSubstr(
          "lifecycle: doca_dma_destroy: the DMA context is still running; call doca_ctx_stop"));
  EXPECT_THAT(printed, HasSubstr("the progress engine is still used by a DMA context"));
  EXPECT_THAT(printed, HasSubstr("0 tasks in flight and 1 more not freed"));
  doca_task_free(task);
}

TEST(Contexts, CanBeCleanedUpTwice) {
  const DmaRig rig;
  ok(doca_ctx_stop(rig.context));
  ok(doca_ctx_stop(rig.context));
  ok(doca_dev_close(nullptr));
}

TEST(Mmaps, RefuseEveryDamagedOrStaleDescriptor) {
  const Rig rig;
  const std::string good = rig.export_map();
  const auto import = [&](const std::string& bytes) {
    doca_mmap* map = nullptr;
    return doca_mmap_create_from_export(nullptr, bytes.data(), bytes.size(), rig.device, &map);
  };
  stderr_of([&] {
    for (size_t bit = 0; bit < 8 * good.size(); ++bit) {
      std::string bad = good;
      bad[bit / 8] ^= 1 << (bit % 8);
      EXPECT_EQ(import(bad), DOCA_ERROR_INVALID_VALUE) << bit;
      EXPECT_EQ(import(good.substr(0, bit / 8)), DOCA_ERROR_INVALID_VALUE) << bit;
    }
    ok(doca_mmap_stop(rig.map));
    EXPECT_EQ(import(good), DOCA_ERROR_NOT_CONNECTED);
  });
}

TEST(Buffers, APoolAlignsItsElementsAndKeepsItsMap) {
  const Rig rig;
  doca_buf_pool* pool = nullptr;
  ok(doca_buf_pool_create(2, 100, rig.map, &pool));
  ok(doca_buf_pool_set_element_alignment(pool, 256));
  ok(doca_buf_pool_start(pool));
  std::array<doca_buf*, 3> buffers{};
  std::array<void*, 2> heads{};
  for (size_t i = 0; i < heads.size(); ++i) {
    ok(doca_buf_pool_buf_alloc(pool, &buffers[i]));
    ok(doca_buf_get_head(buffers[i], &heads[i]));
  }
  EXPECT_EQ(reinterpret_cast<uintptr_t>(heads[0]) % 256, 0);
  EXPECT_EQ(heads[1], static_cast<char*>(heads[0]) + 256);
  EXPECT_EQ(doca_buf_pool_buf_alloc(pool, &buffers[2]), DOCA_ERROR_EMPTY);
  EXPECT_EQ(doca_buf_set_data_len(buffers[0], 101), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_mmap_destroy(rig.map), DOCA_ERROR_NOT_PERMITTED);
  EXPECT_EQ(doca_buf_pool_destroy(pool), DOCA_ERROR_IN_USE);
  ok(doca_buf_chain_list(buffers[0], buffers[1]));
  ok(doca_buf_dec_refcount(buffers[0], nullptr));
  EXPECT_EQ(doca_buf_dec_refcount(buffers[1], nullptr), DOCA_ERROR_INVALID_VALUE);
  ok(doca_buf_pool_destroy(pool));
}

/// A sub-graph that copies a byte, and then a node that succeeds if that is an x.
class Graphs : public testing::Test {
 protected:
  Graphs() {
    doca_graph_node* sub_graph = nullptr;
    ok(doca_graph_create(rig.engine, &inner.graph));
    ok(doca_graph_node_create_from_ctx(inner.graph, rig.context, &copy));
    start(inner);
    ok(doca_graph_create(rig.engine, &outer.graph));
    ok(doca_graph_node_create_from_user(outer.graph, expect_x, &check));
    ok(doca_graph_node_create_from_graph(outer.graph, inner.graph, &sub_graph));
    ok(doca_graph_add_dependency(outer.graph, sub_graph, check));
    EXPECT_EQ(doca_graph_add_dependency(outer.graph, check, sub_graph), DOCA_ERROR_NOT_PERMITTED);
    start(outer);
    ok(doca_graph_instance_set_sub_graph_node_data(outer.instance, sub_graph, inner.instance));
    ok(doca_graph_instance_set_user_node_data(outer.instance, check, &rig.memory[1]));
  }

  void TearDown() override {
    EXPECT_TRUE(rig.results.empty());
    if (task != nullptr) doca_task_free(task);
    for (const Level& level : {inner, outer}) {
      if (level.instance != nullptr) ok(doca_graph_instance_destroy(level.instance));
      ok(doca_graph_destroy(level.graph));
    }
  }

  struct Level {
    doca_graph* graph = nullptr;
    doca_graph_instance* instance = nullptr;
  };

  static doca_error_t expect_x(void* byte) {
    return *static_cast<char*>(byte) == 'x' ? DOCA_SUCCESS : DOCA_ERROR_UNKNOWN;
  }

  template <char mark>
  static void note_end(doca_graph_instance* /*instance*/, doca_data /*own*/, doca_data text) {
    *static_cast<std::string*>(text.ptr) += mark;
  }

  void start(Level& level) {
    ok(doca_graph_set_user_data(level.graph, {.ptr = &ends}));
    ok(doca_graph_set_conf(level.graph, note_end<'+'>, note_end<'-'>, 1));
    ok(doca_graph_start(level.graph));
    ok(doca_graph_instance_create(level.graph, &level.instance));
  }

  void give_task() { ok(doca_graph_instance_set_ctx_node_data(inner.instance, copy, task)); }

  /// Returns the callbacks that it ended with.
  std::string run_outer() {
    ok(doca_graph_instance_submit(outer.instance));
    rig.run_until([&] { return !ends.empty(); });
    return std::exchange(ends, {});
  }

  std::string refusal() const {
    return stderr_of(
        [&] { EXPECT_EQ(doca_graph_instance_submit(outer.instance), DOCA_ERROR_BAD_STATE); });
  }

  DmaRig rig;
  doca_task* task = rig.task(rig.list(rig.map, 0, {1}, true), rig.list(rig.map, 1, {2}, false));
  Level inner;
  Level outer;
  doca_graph_node* copy = nullptr;
  doca_graph_node* check = nullptr;
  std::string ends;
};

TEST_F(Graphs, RunANodeAfterThoseThatItDependsOn) {
  give_task();
  rig.memory[0] = 'x';
  EXPECT_EQ(run_outer(), "+");
  rig.memory[0] = 'y';
  ok(doca_graph_instance_set_user_node_data(outer.instance, check, &rig.memory[2]));
  EXPECT_EQ(run_outer(), "-");
  EXPECT_EQ(rig.memory.substr(0, 4), "yxy.");
}

TEST_F(Graphs, SayWhyANodeCannotRun) {
  EXPECT_THAT(refusal(), HasSubstr("node 0 of the sub-graph at node 1 has no data"));
  give_task();
  EXPECT_EQ(doca_ctx_stop(rig.context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_THAT(stderr_of([&] { EXPECT_EQ(run_outer(), "-"); }),
              AllOf(HasSubstr("node 0 of a graph cannot start: the DMA context is stopping"),
                    HasSubstr("doca_graph_instance_submit  dma_test.cpp:")));
  doca_task_free(std::exchange(task, nullptr));
  EXPECT_THAT(refusal(), HasSubstr("has a task that was freed"));
  ok(doca_graph_instance_destroy(std::exchange(inner.instance, nullptr)));
  EXPECT_THAT(refusal(), HasSubstr("node 1 has an instance that was destroyed"));
}

}  // namespace
}  // namespace softdpa::test
