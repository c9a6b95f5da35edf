#include "engine/pointer_facts.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace softdpa::engine {
namespace {

// A pointer is `close` if it is within Memory::slack of memory of that kind, and `near` if it may
// have been stepped once since. Each flag comes with those that it implies.
enum : u8 { near_readable = 1, near_writable = 2, close_readable = 4, close_writable = 8 };
constexpr u8 readable_pointer = near_readable | close_readable;
constexpr u8 writable_pointer = readable_pointer | near_writable | close_writable;
constexpr int step_shift = 2;

u8 facts_of(const LimitTest& test) {
  if (!is_input(test.value) || test.offset != 0) return 0;
  return test.limits == LimitTest::Limits::readable   ? readable_pointer
         : test.limits == LimitTest::Limits::writable ? writable_pointer
                                                      : 0;
}

bool makes_needless(u8 known, u8 tested) {
  return tested != 0 && (tested >> step_shift & ~known) == 0;
}

/// The register that the instruction copies or steps, or else x0.
u8 origin_of(const isa::Instruction& instruction) {
  if (instruction.opcode == isa::Opcode::addi) return instruction.rs1;
  const bool copies = instruction.opcode == isa::Opcode::add && instruction.rs1 == isa::zero;
  return copies ? instruction.rs2 : u8{isa::zero};
}

void execute(const isa::Instruction& instruction, PointerFacts::Facts& facts) {
  if (instruction.info().accesses_memory())
    facts[instruction.rs1] |=
        instruction.info().writes_memory() ? writable_pointer : readable_pointer;
  facts[isa::zero] = 0;
  facts[isa::sp] = writable_pointer;
  facts[instruction.rd] = facts[origin_of(instruction)] >> (instruction.imm == 0 ? 0 : step_shift);
}

}  // namespace

PointerFacts::PointerFacts(const FlowGraph& graph, const isa::DeviceElf& elf)
    : graph_(graph), blocks_(graph.blocks().size()) {
  for (size_t index = 0; index < blocks_.size(); ++index) {
    link(index);
    const std::span stretch = leading_stretch(graph.blocks()[index].instructions);
    const auto needs_test = [](const Located& instruction) {
      return instruction.info().accesses_memory() && instruction.rs1 != isa::sp;
    };
    if (std::ranges::none_of(stretch, needs_test)) continue;
    const Stretch plan = plan_stretch(stretch, Repetition::once, elf);
    for (const LimitTest& test : plan.checks.front().tests.limits) {
      if (const u8 facts = facts_of(test)) blocks_[index].tested[test.value] |= facts;
    }
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t index = blocks_.size(); index-- > 0;) changed |= update_awaited(index);
  }
  for (BlockFacts& block : blocks_) {
    if (block.has_predecessor && !block.is_open) block.assumed = block.awaited;
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t index = 0; index < blocks_.size(); ++index) changed |= pass_on(index);
  }
}

void PointerFacts::link(size_t index) {
  const Located& last = graph_.blocks()[index].last();
  const bool leaves = last.is_call() || last.is_interpreted();
  const bool goes_on = leaves || !last.ends_block() || last.info().kind == isa::Kind::branch;
  for (const std::optional<u64> pc :
       {last.target(), goes_on ? std::optional(last.next()) : std::nullopt}) {
    const std::optional<size_t> successor = pc ? graph_.find(*pc) : std::nullopt;
    if (!successor) continue;
    blocks_[*successor].has_predecessor = true;
    blocks_[*successor].is_open |= leaves;
    if (!leaves) blocks_[index].successors.push_back(*successor);
  }
}

// A pointer into a window fails every test. Since a fact is awaited only shortly before its use,
// such a pointer does not keep a thread out of translated code for long.
bool PointerFacts::update_awaited(size_t index) {
  const Block& block = graph_.blocks()[index];
  std::optional<Facts> common;
  for (const size_t successor : blocks_[index].successors) {
    if (graph_.blocks()[successor].loop_depth < block.loop_depth) continue;
    const Facts& other = blocks_[successor].awaited;
    if (!common) common = other;
    std::ranges::transform(*common, other, common->begin(),
                           [](u8 a, u8 b) { return a != 0 && b != 0 ? a | b : 0; });
  }
  Facts awaited = common.value_or(Facts{});
  for (const auto& each : std::views::reverse(block.instructions)) {
    const u8 wanted = std::exchange(awaited[each.rd], 0);
    awaited[origin_of(each)] |= wanted;
    awaited[isa::zero] = awaited[isa::sp] = 0;
  }
  for (size_t guest = 0; guest < awaited.size(); ++guest)
    awaited[guest] |= blocks_[index].tested[guest];
  return std::exchange(blocks_[index].awaited, awaited) != awaited;
}

bool PointerFacts::pass_on(size_t index) {
  const Block& block = graph_.blocks()[index];
  BlockFacts& own = blocks_[index];
  own.at_end = own.assumed;
  // A loop may have made its tests many turns ago.
  for (size_t guest = 0; guest < own.tested.size() && !block.loops_to_itself(); ++guest) {
    if (!makes_needless(own.assumed[guest], own.tested[guest]))
      own.at_end[guest] |= own.tested[guest];
  }
  for (const Located& instruction : block.instructions) execute(instruction, own.at_end);

  bool changed = false;
  for (const size_t successor : own.successors) {
    BlockFacts& next = blocks_[successor];
    const bool enters_loop = graph_.blocks()[successor].loop_depth > block.loop_depth;
    for (size_t guest = 0; guest < next.assumed.size(); ++guest) {
      const u8 given = own.at_end[guest] | (enters_loop ? next.tested[guest] : 0);
      changed |= (next.assumed[guest] & ~given) != 0;
      next.assumed[guest] &= given;
    }
  }
  return changed;
}

void PointerFacts::drop_tests(size_t block, Stretch& stretch) const {
  for (Tests* tests : {&stretch.on_entry, &stretch.checks.front().tests}) {
    std::erase_if(tests->limits, [&](const LimitTest& test) {
      const u8 facts = facts_of(test);
      return facts != 0 && makes_needless(blocks_[block].assumed[test.value], facts);
    });
  }
}

Tests PointerFacts::tests_between(std::optional<size_t> from, size_t to) const {
  Tests tests;
  for (Value guest = 1; guest < isa::register_count; ++guest) {
    const u8 missing = blocks_[to].assumed[guest] & ~(from ? blocks_[*from].at_end[guest] : 0);
    if (missing == 0) continue;
    const bool writes = (missing & ~readable_pointer) != 0;
    tests.limits.push_back(
        {writes ? LimitTest::Limits::writable : LimitTest::Limits::readable, guest});
  }
  return tests;
}

}  // namespace softdpa::engine
