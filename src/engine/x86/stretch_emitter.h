#pragma once

#include <functional>

#include "engine/x86/moves.h"

namespace softdpa::engine::x86 {

/// Gives the label of code that makes the moves, and leaves before an instruction of the stretch.
using StretchExit = std::function<const Xbyak::Label&(size_t instruction, std::vector<Move> moves)>;

/// The guest's registers are in their places before and after.
void emit_stretch(Assembler& code, const Stretch& stretch, const StretchExit& exit);

/// Emits Stretch::on_entry.
void emit_entry_tests(Assembler& code, const Tests& tests, const Xbyak::Label& failed);

}  // namespace softdpa::engine::x86
