// Graphs: tasks, callbacks and other graphs, each run once all that it depends on has succeeded.
#pragma once

#include <doca_graph.h>

#include "base/finding.h"
#include "doca/progress/task.h"

namespace softdpa::doca {
class Graph;
class GraphInstance;
struct GraphNode;
}  // namespace softdpa::doca

struct doca_graph : softdpa::Handle<softdpa::doca::Graph> {};
struct doca_graph_instance : softdpa::Handle<softdpa::doca::GraphInstance> {};
struct doca_graph_node : softdpa::Handle<softdpa::doca::GraphNode> {};

namespace softdpa::doca {

struct GraphNode : doca_graph_node {
  /// One of these is set.
  struct Work {
    const Context* context = nullptr;
    doca_graph_user_node_cb_t callback = nullptr;
    const Graph* graph = nullptr;
  };

  GraphNode(const Graph& owner, size_t position, const Work& given)
      : graph(owner), index(position), work(given) {}

  const Graph& graph;
  const size_t index;
  const Work work;
  std::vector<size_t> successors;
  size_t predecessors = 0;
};

class Graph final : public doca_graph {
 public:
  Graph(Engine& engine, FindingSink& findings)
      : engine_(engine), engine_use_(engine.users(), "graph"), findings_(findings) {}

  GraphNode& add_node(const GraphNode::Work& work);
  void add_dependency(GraphNode& from, GraphNode& to);
  void configure(doca_graph_completion_cb_t on_success, doca_graph_completion_cb_t on_error,
                 u32 instances);

  void start();
  void stop();
  void destroy();

  doca_data user_data{};

 private:
  friend class GraphInstance;

  void require_stopped() const;
  size_t index_of(const GraphNode& node) const;
  bool leads_to(size_t from, size_t to) const;

  Engine& engine_;
  Use engine_use_;
  FindingSink& findings_;
  std::deque<GraphNode> nodes_;
  doca_graph_completion_cb_t on_success_ = nullptr;
  doca_graph_completion_cb_t on_error_ = nullptr;
  u32 max_instances_ = 0;
  u32 instances_ = 0;
  bool started_ = false;
};

/// The data for one run of a graph at a time.
class GraphInstance final : public doca_graph_instance {
 public:
  /// Fails with no_memory if the graph has all the instances that it may.
  explicit GraphInstance(Graph& graph);

  void set_task(const GraphNode& node, Task& task);
  void set_cookie(const GraphNode& node, void* cookie);
  void set_instance(const GraphNode& node, GraphInstance& instance);

  /// Fails with bad_state if a node, at any depth, has no data or has lost it.
  void submit();
  void destroy();

  doca_data user_data{};

 private:
  struct Step final : Delivery, TaskObserver {
    Step(GraphInstance& owner, const GraphNode& own_node) : instance(owner), node(own_node) {}

    /// Fails with bad_state unless it has its data. `path` leads to its instance.
    void check(std::vector<const Step*>& path) const;
    void run();
    /// For a callback's turn, or a step that could not be started.
    void deliver() override;
    void task_ended(Task& ended) override {
      instance.end_step(*this, ended.status() == Status::ok);
    }

    GraphInstance& instance;
    const GraphNode& node;
    const doca_task* task = nullptr;
    const doca_graph_instance* inner = nullptr;
    void* cookie = nullptr;
    size_t awaited = 0;
  };

  Step& step_to_change(const GraphNode& node);
  void require_at_rest() const;
  void check(std::vector<const Step*>& path) const;
  void begin(Step* outer, const HostCall& submitted);
  void end_step(const Step& step, bool succeeded);

  Graph& graph_;
  std::deque<Step> steps_;
  Step* outer_ = nullptr;  ///< Where it runs as a part of another.
  HostCall submitted_;
  size_t running_ = 0;
  bool failed_ = false;
};

}  // namespace softdpa::doca
