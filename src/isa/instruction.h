#pragma once

#include <span>
#include <string_view>

#include "base/types.h"

namespace softdpa::isa {

enum class Opcode : u8 {
#define INSN(name, ...) name,
#include "isa/instructions.def"
};

/// Which fields an encoding has. `Upc` is `U` with the pc added to the immediate.
enum class Format : u8 { R, I, S, B, U, Upc, J, Shift, Unary, Fence, None };

/// Whether `b` in a result is rs2, not the immediate.
constexpr bool has_second_register(Format format) {
  return format == Format::R || format == Format::S || format == Format::B;
}

enum class Kind : u8 {
  compute,
  branch,
  load,
  store,
  atomic,
  reserve,
  conditional,
  jump,
  indirect_jump,
  fence,
  counter,
  trap,
};

/// A row of instructions.def.
struct InstructionInfo {
  std::string_view name;
  u32 match;
  u32 mask;
  Format format;
  Kind kind;
  u8 size;  ///< Of the memory accessed.
  bool is_signed;
  u64 (*result)(u64 a, u64 b);

  bool accesses_memory() const {
    return kind == Kind::load || kind == Kind::reserve || writes_memory();
  }
  bool writes_memory() const {
    return kind == Kind::store || kind == Kind::atomic || kind == Kind::conditional;
  }
};

/// Indexed by Opcode.
std::span<const InstructionInfo> instruction_table();

/// Register numbers, by their ABI names.
enum Register : u8 { zero = 0, ra = 1, sp = 2, a0 = 10 };
inline constexpr int register_count = 32;
inline constexpr int argument_registers = 8;

/// A field that the format lacks is zero, so it reads x0.
struct Instruction {
  Opcode opcode = Opcode::illegal;
  u8 length = 2;
  u8 rd = 0;
  u8 rs1 = 0;
  u8 rs2 = 0;
  i32 imm = 0;

  const InstructionInfo& info() const { return instruction_table()[static_cast<size_t>(opcode)]; }
};

/// Whether a fence with this immediate orders earlier stores before later loads. That is the only
/// order which needs more than acquire and release.
constexpr bool fence_is_full(i32 imm) {
  constexpr i32 earlier_writes = 0x50, later_reads = 0x0a, total_store_order = 0x833;
  return (imm & earlier_writes) != 0 && (imm & later_reads) != 0 && imm != total_store_order;
}

/// Whether it makes earlier stores to the DPA's own memory visible to the NIC.
constexpr bool fence_publishes(i32 imm) {
  return (imm & 0x10) != 0;
}

/// Whether it orders earlier stores to, or later loads from, memory that is not the DPA's own.
constexpr bool fence_writes_back(i32 imm) {
  return (imm & 0x40) != 0;
}
constexpr bool fence_invalidates(i32 imm) {
  return (imm & 0x08) != 0;
}
constexpr bool fence_is_outer(i32 imm) {
  return fence_writes_back(imm) || fence_invalidates(imm);
}

/// Decodes the instruction that `code` starts with. One that is cut off is illegal.
Instruction decode(std::span<const u8> code);

}  // namespace softdpa::isa
