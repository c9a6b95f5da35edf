#include "engine/pruning.h"

#include <algorithm>

namespace softdpa::engine {
namespace {

/// How much of a value is read.
enum class Demand : u8 { nothing, low_half, all };

class Pruner {
 public:
  explicit Pruner(Stretch& stretch)
      : stretch_(stretch), flow_(stretch.flow), demands_(flow_.size()), uses_(flow_.size()) {}

  void run() {
    demand(stretch_.at_end);
    for (Value value = flow_.size() - 1; value >= isa::register_count; --value) pass_back(value);

    // These look into nodes that are about to go.
    settle(stretch_.at_end);
    for (Check& check : stretch_.checks) {
      if (!check.tests.empty()) settle(check.registers);
    }
    for (Value value = isa::register_count; value < flow_.size(); ++value) {
      Node& node = flow_[value];
      node.left = bypass(node.left);
      node.right = bypass(node.right);
    }
    for (Value value = isa::register_count; value < flow_.size(); ++value) {
      Node& node = flow_[value];
      if (node.action != Action::constant && (!is_needed(value) || bypass(value) != value))
        node = {};
      stretch_.for_operands(node, [&](Value operand) { ++uses_[operand]; });
    }
    join_updates();
  }

 private:
  void demand(Value value, Demand demand) { demands_[value] = std::max(demands_[value], demand); }

  void demand(const Registers& registers) {
    for (const Source& each : registers) {
      const Source source = deferred(each.value);
      demand(source.value,
             source.extension == Source::Extension::none ? Demand::all : Demand::low_half);
    }
  }

  bool is_needed(Value value) const {
    const Node& node = flow_[value];
    if (node.action == Action::check) return !stretch_.checks[node.number].tests.empty();
    return node.action == Action::store || demands_[value] != Demand::nothing;
  }

  void pass_back(Value value) {
    if (!is_needed(value)) return;
    const Node& node = flow_[value];
    if (node.action == Action::store) {
      demand(node.address.base, Demand::all);
      demand(node.address.index, Demand::all);
      return demand(node.right, node.size <= 4 ? Demand::low_half : Demand::all);
    }
    if (node.action == Action::check) demand(stretch_.checks[node.number].registers);
    const Demand each = node.action == Action::compute ? demand_on_operands(value) : Demand::all;
    stretch_.for_operands(node, [&](Value operand) { demand(operand, each); });
  }

  Demand demand_on_operands(Value value) const {
    using enum Operator;
    const Node& node = flow_[value];
    const std::optional<i32> right = flow_[node.right].immediate();
    if (node.bits == 32 || node.op == sext_byte || node.op == sext_half ||
        (node.op == bit_and && right >= 0) || (node.op == shl && right >= 32))
      return Demand::low_half;
    // In these, no bit of the result depends on higher ones.
    const bool carries_upwards = has_update_form(node.op) || node.op == multiply ||
                                 node.op == bit_not || node.op == and_not || node.op == or_not ||
                                 node.op == shl;
    return carries_upwards ? demands_[value] : Demand::all;
  }

  /// A register's value, with as much as possible left to the exit. Nodes whose results are there
  /// anyway are used if `uses_demands`.
  Source deferred(Value value, bool uses_demands = false) const {
    Source source{value};
    if (value < isa::register_count || (uses_demands && demands_[value] == Demand::all))
      return source;
    if (const Node& node = flow_[value]; node.is_extension()) {
      source = {node.left,
                node.op == Operator::sext ? Source::Extension::sign : Source::Extension::zero};
      if (uses_demands && demands_[source.value] != Demand::nothing) return source;
      if (flow_[source.value].is_extension()) return source;
    }
    const Sum sum =
        flow_.split(source.value, source.extension == Source::Extension::none ? 64 : 32);
    return {sum.root, source.extension, sum.offset};
  }

  void settle(Registers& registers) {
    for (Source& source : registers) {
      source = deferred(source.value, true);
      source.value = bypass(source.value);
      ++uses_[source.value];
    }
  }

  Value bypass(Value value) const {
    while (flow_[value].is_extension() && demands_[value] != Demand::all) value = flow_[value].left;
    return value;
  }

  void join_updates() {
    Value previous = 0;  // The last node that had to do with memory.
    for (Value value = isa::register_count; value < flow_.size(); ++value) {
      const Action action = flow_[value].action;
      if (action == Action::store) join_update(previous, flow_[value]);
      if (action == Action::store || action == Action::load || action == Action::check)
        previous = value;
    }
  }

  void join_update(Value loaded, Node& store) {
    Node &load = flow_[loaded], &change = flow_[store.right];
    if (load.action != Action::load || load.address != store.address || load.size != store.size ||
        change.action != Action::compute || !has_update_form(change.op) || change.scale != 1 ||
        change.bits < 8 * store.size || uses_[loaded] != 1 || uses_[store.right] != 1)
      return;
    if (change.left != loaded && (change.right != loaded || change.op == Operator::subtract))
      return;
    store.action = Action::update;
    store.op = change.op;
    store.right = change.left == loaded ? change.right : change.left;
    load = change = {};
  }

  Stretch& stretch_;
  Dataflow& flow_;
  std::vector<Demand> demands_;
  std::vector<int> uses_;
};

}  // namespace

void prune(Stretch& stretch) {
  Pruner(stretch).run();
}

}  // namespace softdpa::engine
