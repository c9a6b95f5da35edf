#include "engine/stretch.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "engine/pruning.h"

namespace softdpa::engine {
namespace {

/// How far an access may lie from an address whose bounds were tested, by its offset and by its
/// index. The first also limits a pointer's step. So the way from one access to the next, or from
/// a step beyond the bounds (pointer_facts.h), never leads over a guard.
constexpr i32 max_drift = 8 * KiB;
constexpr u64 max_index = 16 * KiB;
constexpr i32 max_span = Memory::min_redzone;
static_assert(3 * max_drift + max_index + 2 * max_span + 2 * Memory::slack < Memory::guard_size);

constexpr u64 max_table = 2 * KiB;

using Limits = LimitTest::Limits;

class StretchPlanner {
 public:
  StretchPlanner(std::span<const Located> instructions, Repetition repetition,
                 const isa::DeviceElf& elf)
      : elf_(elf), repetition_(repetition) {
    for (Value index = 0; index < isa::register_count; ++index) registers_[index].value = index;
    for (const Located& instruction : instructions) written_ |= 1U << instruction.rd;
    add_check();
    for (; position_ < instructions.size(); ++position_) visit(instructions[position_]);
    for (const Table& table : tables_) test_table(table);
    for (const Group& group : groups_) test_group(group);
    for (Check& check : plan_.checks)
      std::ranges::sort(check.tests.probes, std::less(), &Probe::size);
    plan_.at_end = registers_;
    prune(plan_);
  }

  Stretch take() { return std::move(plan_); }

 private:
  /// An address as `base + scale * index`. The index is 0 if there is none.
  struct Parts {
    Sum base;
    Value index = 0;
    u8 scale = 1;
  };

  /// Accesses from `low` to `high` past `root`, which share the tests of one check.
  struct Group {
    Value root;
    i32 low, high;
    Limits limits;
    size_t check;
    Address address;  ///< Of the root.
    Sum anchor;       ///< The root, or a value at most max_index below it.
  };

  /// Bytes from `low` to `high` past an input that the loop does not change.
  struct Table {
    Value base;
    i32 low, high;
    Limits limits;
  };

  /// Where the bounds of a value have been tested.
  struct Bounded {
    Tests* tests;
    size_t index;
  };

  Value value_of(u8 guest) const { return registers_[guest].value; }

  size_t add_check() {
    flow_.append({.action = Action::check, .number = plan_.checks.size()});
    plan_.checks.push_back({position_, registers_, {}});
    return plan_.checks.size() - 1;
  }

  void visit(const Located& instruction) {
    const isa::InstructionInfo& info = instruction.info();
    if (info.kind == isa::Kind::branch) return;
    Value result = 0;
    if (info.kind == isa::Kind::store) {
      flow_.append({.action = Action::store,
                    .right = value_of(instruction.rs2),
                    .address = add_access(instruction),
                    .size = info.size});
    } else if (info.kind == isa::Kind::load) {
      result = flow_.load(add_access(instruction), info.size, info.is_signed);
    } else if (instruction.rd == isa::sp) {
      result = change_stack(instruction);
    } else {
      result = result_of(instruction);
    }
    if (instruction.rd != isa::zero) registers_[instruction.rd].value = result;
  }

  Value result_of(const Located& instruction) {
    const isa::Format format = instruction.info().format;
    const u64 imm = instruction.imm + (format == isa::Format::Upc ? instruction.pc : 0);
    const Value b = has_second_register(format) ? value_of(instruction.rs2) : flow_.constant(imm);
    return flow_.result(instruction, value_of(instruction.rs1), b);
  }

  /// sp never leaves the thread's stack in translated code.
  Value change_stack(const Located& instruction) {
    const bool is_step = instruction.opcode == isa::Opcode::addi && instruction.rs1 == isa::sp;
    Value value = 0;
    if (is_step) {
      // The step is made in place, and undone if it fails.
      value = flow_.append({.action = Action::compute,
                            .left = value_of(isa::sp),
                            .right = flow_.constant(instruction.imm),
                            .is_opaque = true});
      registers_[isa::sp].value = flow_.plus(value, -instruction.imm);
    } else {
      value = result_of(instruction);
    }
    std::vector<LimitTest>& tests = plan_.checks[add_check()].tests.limits;
    if (!is_step || instruction.imm < 0) tests.push_back({Limits::stack_low, value});
    if (!is_step || instruction.imm > 0) tests.push_back({Limits::stack_high, value});
    return value;
  }

  Parts parts_of(Value root) const {
    const Node& node = flow_[root];
    if (!node.is(Operator::add) || node.bits != 64 || node.is_opaque) return {{root}};
    // Of two equals, the later is more likely the index.
    const bool left_is_index = node.scale != 1 || std::pair(flow_[node.left].most, node.right) <
                                                      std::pair(flow_[node.right].most, node.left);
    const Value index = left_is_index ? node.left : node.right;
    if (flow_[index].action == Action::constant) return {{root}};
    return {flow_.split(left_is_index ? node.right : node.left), index, node.scale};
  }

  Address add_access(const Located& instruction) {
    const auto [root, offset] = flow_.split(value_of(instruction.rs1));
    const Parts parts = parts_of(root);
    // An index that waits for a load goes straight into the address, which saves a cycle.
    const bool is_indexed = flow_[parts.index].follows_load && parts.index > parts.base.root;
    const Address origin = is_indexed ? Address{flow_.host_pointer(parts.base.root), parts.index,
                                                parts.scale, parts.base.offset}
                                      : Address{root};
    const i32 low = offset + instruction.imm;
    if (instruction.rs1 != isa::sp) {
      const Limits limits =
          instruction.info().writes_memory() ? Limits::writable : Limits::readable;
      cover({root, low, low + instruction.info().size, limits, 0, origin, {root}}, parts);
    }
    return shifted(origin, low);
  }

  static Address shifted(Address address, i32 offset) {
    address.offset += offset;
    return address;
  }

  /// Sees to it that an access is tested.
  void cover(Group access, const Parts& parts) {
    if (flow_[parts.index].most <= max_index / parts.scale) {
      const auto extent = static_cast<i32>(flow_[parts.index].most * parts.scale);
      const Table table{parts.base.root, parts.base.offset + access.low,
                        parts.base.offset + access.high + extent, access.limits};
      if (lies_in_static_data(table) || (parts.index != 0 && add_table(table))) return;
      access.anchor = parts.base;
    }
    for (Group& group : groups_) {
      if (group.root == access.root && merge(group, access, max_span)) return;
    }
    // What can be tested at the start is, since there the registers are all in their places.
    access.check = is_input(access.root) ? 0 : add_check();
    groups_.push_back(access);
  }

  template <class Span>
  static bool merge(Span& into, const Span& other, i32 max_size) {
    const i32 low = std::min(into.low, other.low), high = std::max(into.high, other.high);
    if (high - low > max_size) return false;
    into.low = low;
    into.high = high;
    into.limits = std::max(into.limits, other.limits);
    return true;
  }

  bool lies_in_static_data(const Table& table) const {
    const Node& base = flow_[table.base];
    return base.action == Action::constant &&
           is_static(elf_, {base.number + table.low, static_cast<u64>(table.high - table.low)},
                     table.limits == Limits::writable ? Access::write : Access::read);
  }

  bool add_table(const Table& table) {
    if (repetition_ != Repetition::unrolled || !is_input(table.base) ||
        (written_ >> table.base & 1) != 0 || std::cmp_greater(table.high - table.low, max_table))
      return false;
    for (Table& known : tables_) {
      if (known.base == table.base && merge(known, table, max_table + max_span)) return true;
    }
    tables_.push_back(table);
    return true;
  }

  void test_table(const Table& table) {
    test_bounds({table.base, table.low}, table.limits, 0);
    const Address base{table.base};
    for (i32 offset = table.low + max_span; offset < table.high - 1; offset += max_span)
      plan_.on_entry.probes.push_back({shifted(base, offset)});
    plan_.on_entry.probes.push_back({shifted(base, table.high - 1)});
    plan_.checks[0].tests.probes.push_back({shifted(base, table.low)});
  }

  void test_group(const Group& group) {
    test_bounds({group.anchor.root, group.anchor.offset + group.low}, group.limits, group.check);
    std::vector<Probe>& probes = plan_.checks[group.check].tests.probes;
    const u32 size = group.high - group.low;
    if (size <= 8 && std::has_single_bit(size)) {
      probes.push_back({shifted(group.address, group.low), static_cast<u8>(size)});
    } else {
      probes.push_back({shifted(group.address, group.low)});
      probes.push_back({shifted(group.address, group.high - 1)});
    }
  }

  void test_bounds(Sum at, Limits limits, size_t check) {
    for (const auto& [tests, index] : bounded_) {
      LimitTest& test = tests->limits[index];
      if (test.value != at.root || std::abs(test.offset - at.offset) > max_drift) continue;
      test.limits = std::max(test.limits, limits);
      return;
    }
    Tests& tests =
        creeps(at.root) ? plan_.on_entry : plan_.checks[is_input(at.root) ? 0 : check].tests;
    bounded_.push_back({&tests, tests.limits.size()});
    const bool within_slack = std::cmp_less(std::abs(at.offset), Memory::slack);
    tests.limits.push_back({limits, at.root, within_slack ? 0 : at.offset});
  }

  /// Whether it is an input that each turn of the loop moves by little or nothing.
  bool creeps(Value value) const {
    if (repetition_ == Repetition::once || !is_input(value)) return false;
    const Sum next = flow_.split(value_of(value));
    return next.root == value && std::abs(next.offset) <= max_drift;
  }

  const isa::DeviceElf& elf_;
  const Repetition repetition_;
  Stretch plan_;
  Dataflow& flow_ = plan_.flow;
  Registers registers_;
  u32 written_ = 0;  ///< A bit for each guest register.
  size_t position_ = 0;
  std::vector<Group> groups_;
  std::vector<Table> tables_;
  std::vector<Bounded> bounded_;
};

}  // namespace

std::span<const Located> leading_stretch(std::span<const Located> instructions) {
  const auto fits = [](const Located& instruction) {
    const isa::Kind kind = instruction.info().kind;
    return (kind == isa::Kind::compute || kind == isa::Kind::load || kind == isa::Kind::store) &&
           !instruction.is_interpreted() && !instruction.is_logged;
  };
  return {instructions.begin(), std::ranges::find_if_not(instructions, fits)};
}

Stretch plan_stretch(std::span<const Located> instructions, Repetition repetition,
                     const isa::DeviceElf& elf) {
  return StretchPlanner(instructions, repetition, elf).take();
}

}  // namespace softdpa::engine
