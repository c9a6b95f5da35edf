#include "doca/progress/graph.h"

#include <algorithm>
#include <ranges>

namespace softdpa::doca {

void Graph::require_stopped() const {
  if (started_)
    fail(Status::bad_state, "the graph is started; make this call before doca_graph_start");
}

size_t Graph::index_of(const GraphNode& node) const {
  if (&node.graph != this) fail(Status::invalid_value, "the node is another graph's");
  return node.index;
}

GraphNode& Graph::add_node(const GraphNode::Work& work) {
  require_stopped();
  if ((work.context != nullptr && work.context->engine() != &engine_) ||
      (work.graph != nullptr && &work.graph->engine_ != &engine_)) {
    fail(Status::invalid_value, "a node must have the progress engine of its graph");
  }
  if (work.graph == this) fail(Status::invalid_value, "a graph cannot be a node of its own");
  return nodes_.emplace_back(*this, nodes_.size(), work);
}

bool Graph::leads_to(size_t from, size_t to) const {
  std::vector<bool> seen(nodes_.size());
  for (std::vector<size_t> open{from}; !open.empty();) {
    const size_t index = open.back();
    open.pop_back();
    if (index == to) return true;
    if (!seen[index])
      open.insert(open.end(), nodes_[index].successors.begin(), nodes_[index].successors.end());
    seen[index] = true;
  }
  return false;
}

void Graph::add_dependency(GraphNode& from, GraphNode& to) {
  require_stopped();
  if (leads_to(index_of(to), index_of(from)))
    fail(Status::not_permitted, "the dependency would close a circle");
  from.successors.push_back(to.index);
  ++to.predecessors;
}

void Graph::configure(doca_graph_completion_cb_t on_success, doca_graph_completion_cb_t on_error,
                      u32 instances) {
  require_stopped();
  if (on_success == nullptr || on_error == nullptr || instances == 0) {
    fail(Status::invalid_value, "a graph needs both of its callbacks, and at least one instance");
  }
  on_success_ = on_success;
  on_error_ = on_error;
  max_instances_ = instances;
}

void Graph::start() {
  require_stopped();
  if (max_instances_ == 0)
    fail(Status::bad_state, "the graph has no callbacks; call doca_graph_set_conf first");
  if (nodes_.empty()) fail(Status::bad_state, "the graph has no nodes");
  started_ = true;
}

void Graph::stop() {
  if (instances_ != 0) {
    fail(Status::in_use,
         "the graph still has {} instances; call doca_graph_instance_destroy on each", instances_);
  }
  started_ = false;
}

void Graph::destroy() {
  stop();
  delete this;
}

GraphInstance::GraphInstance(Graph& graph) : graph_(graph) {
  if (!graph.started_)
    fail(Status::bad_state, "the graph is not started; call doca_graph_start first");
  if (graph.instances_ == graph.max_instances_) {
    fail(Status::no_memory, "the graph already has its {} instances", graph.max_instances_);
  }
  for (const GraphNode& node : graph.nodes_) steps_.emplace_back(*this, node);
  ++graph.instances_;
}

void GraphInstance::require_at_rest() const {
  if (running_ != 0)
    fail(Status::in_use,
         "the instance is running; call doca_pe_progress until its callback has run");
}

void GraphInstance::destroy() {
  require_at_rest();
  --graph_.instances_;
  delete this;
}

GraphInstance::Step& GraphInstance::step_to_change(const GraphNode& node) {
  require_at_rest();
  return steps_[graph_.index_of(node)];
}

void GraphInstance::set_task(const GraphNode& node, Task& task) {
  if (&task.context() != node.work.context)
    fail(Status::invalid_value, "the task is not of the node's context");
  step_to_change(node).task = &task;
}

void GraphInstance::set_cookie(const GraphNode& node, void* cookie) {
  if (node.work.callback == nullptr) fail(Status::invalid_value, "the node is not a callback's");
  step_to_change(node).cookie = cookie;
}

void GraphInstance::set_instance(const GraphNode& node, GraphInstance& instance) {
  if (&instance.graph_ != node.work.graph)
    fail(Status::invalid_value, "the instance is not of the node's graph");
  step_to_change(node).inner = &instance;
}

void GraphInstance::submit() {
  require_at_rest();
  std::vector<const Step*> path;
  check(path);
  begin(nullptr, current_host_call());
}

void GraphInstance::check(std::vector<const Step*>& path) const {
  for (const Step& step : steps_) step.check(path);
}

void GraphInstance::Step::check(std::vector<const Step*>& path) const {
  if (node.work.callback != nullptr) return;
  const auto refuse = [&](std::string_view fault) {
    std::string name = fmt::format("node {}", node.index);
    for (const auto& outer : std::views::reverse(path))
      name += fmt::format(" of the sub-graph at node {}", outer->node.index);
    fail(Status::bad_state, "{} {}; call doca_graph_instance_set_{}_node_data first", name, fault,
         node.work.context != nullptr ? "ctx" : "sub_graph");
  };
  if (task == nullptr && inner == nullptr) return refuse("has no data");
  if (task != nullptr) {
    if (!task->handle_is_live() || !live(task).is_allocated()) refuse("has a task that was freed");
    return;
  }
  if (!inner->handle_is_live()) refuse("has an instance that was destroyed");
  if (std::ranges::find(path, this) != path.end()) refuse("has an instance that contains it");
  path.push_back(this);
  live(inner).check(path);
  path.pop_back();
}

void GraphInstance::begin(Step* outer, const HostCall& submitted) {
  require_at_rest();
  for (Step& step : steps_) step.awaited = step.node.predecessors;
  outer_ = outer;
  submitted_ = submitted;
  failed_ = false;
  for (Step& step : steps_) {
    if (step.awaited == 0) step.run();
  }
}

void GraphInstance::Step::run() {
  ++instance.running_;
  if (node.work.callback == nullptr) {
    try {
      if (inner != nullptr) return live(inner).begin(this, instance.submitted_);
      if (live_task(task).submit(DOCA_TASK_SUBMIT_FLAG_FLUSH, this) == Status::ok) return;
      fail(Status::full, "its context did not take the task: a queue is full, or not connected");
    } catch (const Error& error) {
      Finding finding{Rule::lifecycle,
                      fmt::format("node {} of a graph cannot start: {}", node.index, error.what())};
      instance.graph_.findings_.raise(finding.add("submitted", instance.submitted_));
    }
  }
  instance.graph_.engine_.enqueue(&instance, *this);
}

void GraphInstance::Step::deliver() {
  instance.end_step(*this,
                    node.work.callback != nullptr && node.work.callback(cookie) == DOCA_SUCCESS);
}

void GraphInstance::end_step(const Step& step, bool succeeded) {
  failed_ |= !succeeded;
  for (const size_t index : step.node.successors) {
    if (--steps_[index].awaited == 0 && !failed_) steps_[index].run();
  }
  if (--running_ != 0) return;
  if (outer_ != nullptr) return outer_->instance.end_step(*outer_, !failed_);
  (failed_ ? graph_.on_error_ : graph_.on_success_)(this, user_data, graph_.user_data);
}

}  // namespace softdpa::doca
