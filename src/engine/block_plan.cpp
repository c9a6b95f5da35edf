#include "engine/block_plan.h"

#include <algorithm>
#include <array>

namespace softdpa::engine {
namespace {

/// How far a value may lie from one whose bounds were tested. A few of these, plus an instruction's
/// offset and the bounds' slack, are still far less than a guard.
constexpr i64 max_drift = 2048;
static_assert(8 * max_drift + Memory::slack < Memory::guard_size);

/// An unknown number plus a known one. Origin n below 32 is what xn held on entry to the block, so
/// origin 0 is zero, and makes a constant.
struct Symbolic {
  size_t origin = 0;
  u64 offset = 0;

  bool is_constant() const { return origin == 0; }
  bool is_near(const Symbolic& other) const {
    return origin == other.origin && offset - other.offset + max_drift <= 2 * max_drift;
  }
};

class BlockPlanner {
 public:
  BlockPlanner(const Block& block, const isa::DeviceElf& elf) : elf_(elf) {
    for (size_t index = 0; index < values_.size(); ++index) values_[index].origin = index;
    for (const Located& instruction : block.instructions) visit(instruction);
    drop_repeated_bounds_tests();
    if (block.loops_to_itself()) hoist_bounds_tests();
    for (size_t index = 0; index + 1 < plan_.instructions.size(); ++index) {
      const Located& next = block.instructions[index + 1];
      plan_.instructions[index].overwritten =
          plan_.instructions[index].constant && plan_.instructions[index + 1].constant &&
          next.info().kind == isa::Kind::compute && next.rd == block.instructions[index].rd &&
          next.rd != isa::sp;
    }
  }

  BlockPlan take() { return std::move(plan_); }

 private:
  /// The accesses that share the test of one instruction.
  struct Group {
    size_t instruction;
    Symbolic base;
  };

  AccessTest& test_of(const Group& group) { return *plan_.instructions[group.instruction].test; }

  void visit(const Located& instruction) {
    InstructionPlan& plan = plan_.instructions.emplace_back();
    const isa::InstructionInfo& info = instruction.info();
    if (info.accesses_memory() && !instruction.is_interpreted()) add_access(instruction);

    const Symbolic a = values_[instruction.rs1];
    const u64 imm = instruction.imm + (info.format == isa::Format::Upc ? instruction.pc : 0);
    const Symbolic b =
        has_second_register(info.format) ? values_[instruction.rs2] : Symbolic{0, imm};
    Symbolic result{next_origin_++};
    if (info.kind == isa::Kind::compute && a.is_constant() && b.is_constant()) {
      plan.constant = info.result(a.offset, b.offset);
      result = {0, *plan.constant};
    } else if (instruction.opcode == isa::Opcode::addi) {
      result = {a.origin, a.offset + imm};
    }
    if (instruction.rd != isa::zero) values_[instruction.rd] = result;
  }

  void add_access(const Located& instruction) {
    const Symbolic base = values_[instruction.rs1];
    const i32 size = instruction.info().size;
    const Access access = instruction.info().writes_memory() ? Access::write : Access::read;
    if (instruction.rs1 == isa::sp) return;
    if (base.is_constant() &&
        is_static(elf_, {base.offset + instruction.imm, static_cast<u64>(size)}, access))
      return;

    for (const Group& group : groups_) {
      if (!base.is_near(group.base)) continue;
      AccessTest& test = test_of(group);
      const i32 offset = static_cast<i32>(base.offset - group.base.offset) + instruction.imm;
      const i32 low = std::min(test.low, offset);
      const i32 high = std::max(test.high, offset + size);
      if (high - low > static_cast<i32>(Memory::min_redzone)) continue;
      test = {std::max(test.access, access), low, high};
      return;
    }
    plan_.instructions.back().test = {access, instruction.imm, instruction.imm + size};
    groups_.push_back({plan_.instructions.size() - 1, base});
  }

  void drop_repeated_bounds_tests() {
    for (auto group = groups_.begin(); group != groups_.end(); ++group) {
      test_of(*group).test_bounds = std::none_of(groups_.begin(), group, [&](const Group& earlier) {
        const AccessTest& test = test_of(earlier);
        return test.test_bounds && earlier.base.is_near(group->base) &&
               test.access >= test_of(*group).access;
      });
    }
  }

  void hoist_bounds_tests() {
    for (const Group& group : groups_) {
      AccessTest& test = test_of(group);
      const Symbolic on_entry{group.base.origin};
      if (test.test_bounds && !on_entry.is_constant() && on_entry.origin < values_.size() &&
          group.base.is_near(on_entry) && values_[on_entry.origin].is_near(on_entry)) {
        test.test_bounds = false;
        plan_.on_entry.push_back({static_cast<u8>(on_entry.origin), test.access});
      }
    }
  }

  const isa::DeviceElf& elf_;
  std::array<Symbolic, isa::register_count> values_;
  size_t next_origin_ = isa::register_count;
  std::vector<Group> groups_;
  BlockPlan plan_;
};

}  // namespace

BlockPlan plan_block(const Block& block, const isa::DeviceElf& elf) {
  return BlockPlanner(block, elf).take();
}

}  // namespace softdpa::engine
