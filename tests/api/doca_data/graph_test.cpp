#include <doca_graph.h>

#include "dma_rig.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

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
                    HasSubstr("doca_graph_instance_submit  graph_test.cpp:")));
  doca_task_free(std::exchange(task, nullptr));
  EXPECT_THAT(refusal(), HasSubstr("has a task that was freed"));
  ok(doca_graph_instance_destroy(std::exchange(inner.instance, nullptr)));
  EXPECT_THAT(refusal(), HasSubstr("node 1 has an instance that was destroyed"));
}

}  // namespace
}  // namespace softdpa::test
