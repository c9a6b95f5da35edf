#include "engine/spin_probe.h"

#include <utility>

namespace softdpa::engine {
namespace {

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
  if (instruction.info().kind == isa::Kind::counter) {
    lap_.reads_outside = true;
    self_changing_ = true;
  }
  if (instruction.info().accesses_memory() && !observe_access(instruction))
    return Activity::working;
  return std::nullopt;
}

std::optional<Activity> SpinProbe::finish_lap() {
  if (!self_changing_ && hart_.x == start_registers_) return Activity::waiting;
  if (lap_.reads_outside && lap_ == previous_lap_) return Activity::polling;
  previous_lap_ = std::exchange(lap_, {});
  return std::nullopt;
}

bool SpinProbe::observe_access(const isa::Instruction& instruction) {
  const isa::InstructionInfo& info = instruction.info();
  const u64 address = hart_.x[instruction.rs1] + instruction.imm;
  // What is not in the arena is a fault, or a window, whose contents we cannot see.
  const bool visible = memory_.allows(address, info.size, Access::read);
  if (!visible && info.writes_memory()) return false;
  const u64 old = visible ? load_bytes(address + memory_.bias(), info.size) : 0;

  // An attempt on a lock that is taken stores what was there already.
  const u64 operand = hart_.x[instruction.rs2];
  const u64 stored = info.kind == isa::Kind::atomic ? info.result(old, operand) : operand;
  const bool changes = info.writes_memory() && (stored ^ old) << (64 - 8 * info.size) != 0;
  if (address - hart_.stack_low < isa::stack_bytes) {
    self_changing_ |= changes;
    return true;
  }
  constexpr u64 odd_multiplier = 0x9e3779b97f4a7c15;
  lap_.reads = (lap_.reads * odd_multiplier + address) * odd_multiplier + old;
  lap_.reads_outside = true;
  return !changes;
}

}  // namespace softdpa::engine
