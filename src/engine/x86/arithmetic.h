#pragma once

#include "engine/counted_loop.h"
#include "engine/formula.h"
#include "engine/x86/assembler.h"

namespace softdpa::engine::x86 {

/// Emits `left op right`, and gives the place of the result: `work`, or `left` if there was nothing
/// to do. It may change rcx, but not for an operator of the atomics with `right` in the frame.
/// `right` is in `work` only if `left` is, or if a register is being added to.
Place emit_step(Assembler& code, const Step& step, const Xbyak::Reg64& work, Place left,
                Place right);

/// For these, `work` must be rax, where either operand may be too.
bool needs_rax(Operator op);

/// Emits `to op= right`, for Operator::replace or one that has_update_form(). May change rcx.
void emit_update(Assembler& code, Operator op, const Xbyak::Operand& to, Place right);

/// Emits a jump to `label` that is taken if the branch is.
void emit_branch(Assembler& code, const isa::Instruction& branch, const Xbyak::Label& label);

/// Sets the flags to "above" if the loop's gap is safe, or jumps to `unsafe`.
void emit_compare_gap(Assembler& code, const CountedLoop& loop, const Xbyak::Label& unsafe);

}  // namespace softdpa::engine::x86
