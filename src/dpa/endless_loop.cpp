#include "dpa/endless_loop.h"

namespace softdpa::dpa {
namespace {

constexpr int longest_endless_lap = 4096;

/// Whether a store would leave memory as it is.
bool stores_nothing_new(const engine::Memory& memory, u64 address, u64 value, u64 size) {
  for (u64 index = 0; index < size; ++index) {
    if (engine::load_racy<u8>(address + index + memory.bias()) !=
        static_cast<u8>(value >> 8 * index))
      return false;
  }
  return true;
}

}  // namespace

bool is_in_endless_loop(Process& process, const engine::Hart& thread) {
  const engine::Engine& engine = process.program().engine();
  engine::Hart hart = thread;
  hart.stops_at_outer_fences = false;
  for (int step = 0; step < longest_endless_lap && engine.code().contains(hart.pc); ++step) {
    const isa::Instruction& instruction = engine.code().at(hart.pc);
    const isa::InstructionInfo& info = instruction.info();
    const u64 address = hart.x[instruction.rs1] + instruction.imm;
    if (info.kind == isa::Kind::counter ||
        (info.accesses_memory() && address - hart.stack_low > isa::stack_bytes - info.size)) {
      return false;
    }
    if (info.writes_memory()) {
      if (info.kind != isa::Kind::store ||
          !stores_nothing_new(process.memory(), address, hart.x[instruction.rs2], info.size))
        return false;
      hart.pc += instruction.length;
    } else if (engine.step(hart, process.memory()) != engine::Stop::budget) {
      return false;
    }
    if (hart.pc == thread.pc && hart.x == thread.x) return true;
  }
  return false;
}

}  // namespace softdpa::dpa
