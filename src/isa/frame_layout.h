// Where a function's frame is at each of its instructions, worked out from its code.
//
// .debug_frame cannot tell: clang 19 describes a RISC-V prologue but no epilogue, nor the blocks
// that run before a prologue which was moved off the fast path. Hand-written assembly seldom has
// any description. So this follows each path from the entry, keeping track of the registers that
// hold a constant, a stack address, or the caller's ra or s0.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "isa/elf.h"

namespace softdpa::isa {

inline constexpr int frame_pointer = 8;  // s0

/// Where the value is that a register had when the function was entered.
struct SavedRegister {
  bool in_place = true;  ///< On one path at least. On all of them, if it has no slot.
  std::optional<i64> slot;
};

/// How things stand before an instruction. Offsets are from the CFA: sp's value at the entry.
struct FrameState {
  std::optional<i64> sp_offset = 0;
  std::optional<i64> fp_offset;
  SavedRegister return_address;
  SavedRegister caller_fp;
};

struct DirectCall {
  u64 target = 0;
  u64 held = 0;  ///< The stack that the caller holds meanwhile, at least.
};

struct FrameLayout {
  std::map<u64, FrameState> states;  ///< By the address of each instruction.
  std::vector<DirectCall> calls;     ///< Tail calls too.
  u64 most_held = 0;                 ///< The most stack that it holds, apart from alloca.
  /// It computes sp, for alloca or for alignment, and so s0 is its frame pointer.
  bool dynamic = false;

  /// For the instruction that covers `address`, which lies in the function.
  const FrameState& state_at(u64 address) const;
};

FrameLayout analyse_frame(const DeviceElf& elf, const Symbol& function);

}  // namespace softdpa::isa
