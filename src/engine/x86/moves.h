#pragma once

#include <optional>
#include <vector>

#include "engine/stretch.h"
#include "engine/x86/assembler.h"

namespace softdpa::engine::x86 {

/// Gives a guest register its value, as a Source says.
struct Move {
  Place to;
  Place from;
  Source::Extension extension = Source::Extension::none;
  i32 addend = 0;
  std::optional<u64> constant;  ///< In place of all but `to`.

  bool operator==(const Move&) const = default;
};

/// Emits moves that happen at once: each reads what was there before any. None is to rax or rcx.
void emit_moves(Assembler& code, std::vector<Move> moves);

}  // namespace softdpa::engine::x86
