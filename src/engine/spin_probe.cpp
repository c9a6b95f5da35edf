#include "engine/spin_probe.h"

#include <algorithm>
#include <utility>

namespace softdpa::engine {
namespace {

/// The first lap only learns where the registers' values come from. The next two are compared.
constexpr int compared_lap = 3;
/// A thread that changes memory cannot repeat its state, so it is watched only for those laps.
constexpr i64 steps_after_a_change = 64;

u64 mix(u64 hash, u64 value) {
  return (hash + value + 1) * 0x9e3779b97f4a7c15;
}

u64 load_bytes(u64 host_address, int size) {
  u64 value = 0;
  for (int index = 0; index < size; ++index)
    value |= u64{load_racy<u8>(host_address + index)} << (8 * index);
  return value;
}

}  // namespace

std::optional<Activity> SpinProbe::observe() {
  if (std::exchange(started_, true) && hart_.pc == start_pc_) {
    if (const std::optional<Activity> verdict = finish_lap()) return verdict;
  }
  if (steps_left_-- == 0) return Activity::working;

  const isa::Instruction& instruction = code_.at(hart_.pc);
  const isa::InstructionInfo& info = instruction.info();
  Source source = std::max(sources_[instruction.rs1], sources_[instruction.rs2]);
  if (info.accesses_memory()) {
    source = observe_access(instruction);
  } else if (info.kind == isa::Kind::counter) {
    saw_clock_ = lap_.reads_clock = true;
  } else if (info.kind == isa::Kind::branch && laps_ > 0 && laps_ < compared_lap) {
    lap_.tests.push_back({hart_.pc, hart_.x[instruction.rs1], hart_.x[instruction.rs2], source});
  }
  if (instruction.rd != isa::zero) sources_[instruction.rd] = source;
  return std::nullopt;
}

void SpinProbe::note_poll() {
  sources_[isa::a0] = stack_source_ = hart_.pc;
}

std::optional<Activity> SpinProbe::finish_lap() {
  if (!changed_outside_ && !saw_clock_ && hart_.x == start_registers_ && stack_is_restored())
    return Activity::waiting;
  if (++laps_ == compared_lap) {
    if (const std::optional<Activity> verdict = compare_laps()) return verdict;
  }
  // What is left to find is an outer loop that repeats exactly.
  if (laps_ >= compared_lap && (changed_outside_ || saw_clock_)) return Activity::working;
  previous_lap_ = std::exchange(lap_, {});
  return std::nullopt;
}

std::optional<Activity> SpinProbe::compare_laps() const {
  const bool watches = std::ranges::any_of(lap_.tests, [&](const Test& test) {
    return test.source != 0 && std::ranges::count(previous_lap_.tests, test) != 0;
  });
  if (watches && lap_.tests == previous_lap_.tests) return Activity::spinning;
  if ((watches || lap_.reads_clock) && !changed_outside_ && lap_.reads == previous_lap_.reads)
    return Activity::polling;
  return std::nullopt;
}

SpinProbe::Source SpinProbe::observe_access(const isa::Instruction& instruction) {
  const isa::InstructionInfo& info = instruction.info();
  const u64 address = hart_.x[instruction.rs1] + instruction.imm;
  // What is not in the arena is a fault, or a window, whose contents we cannot see.
  const bool visible = memory_.allows(address, info.size, Access::read);
  if (visible && address - hart_.stack_low < isa::stack_bytes) {
    for (const u64 word : {align_down(address, 8), align_down(address + info.size - 1, 8)}) {
      if (info.writes_memory())
        first_stack_words_.try_emplace(word, load_racy<u64>(word + memory_.bias()));
    }
    return stack_source_;
  }

  // An attempt on a lock that is taken stores what was there already.
  const u64 old = visible ? load_bytes(address + memory_.bias(), info.size) : 0;
  const u64 operand = hart_.x[instruction.rs2];
  const u64 stored = info.kind == isa::Kind::atomic ? info.result(old, operand) : operand;
  if (info.writes_memory() && (!visible || (stored ^ old) << (64 - 8 * info.size) != 0)) {
    changed_outside_ = true;
    steps_left_ = std::min(steps_left_, steps_after_a_change);
  }
  lap_.reads = mix(mix(lap_.reads, address), old);
  return mix(0, address);
}

bool SpinProbe::stack_is_restored() const {
  return std::ranges::all_of(first_stack_words_, [&](const auto& word) {
    return load_racy<u64>(word.first + memory_.bias()) == word.second;
  });
}

}  // namespace softdpa::engine
