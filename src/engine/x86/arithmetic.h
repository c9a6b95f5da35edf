#pragma once

#include "engine/formula.h"
#include "engine/x86/assembler.h"

namespace softdpa::engine::x86 {

/// Emits a formula, and gives the place of its value: `work`, rax, or `a` if there was nothing to
/// do. It may change `work`, rax and rcx, so `b` is in neither of those, and in `work` only if `a`
/// is. A formula of the atomics, given `b` in the frame, changes only `work`.
Place emit_formula(Assembler& code, std::span<const Step> steps, const Xbyak::Reg64& work, Place a,
                   Place b);

/// Emits the instruction `rd = result(a, b)`, where rd is neither x0 nor sp.
void emit_compute(Assembler& code, const isa::Instruction& instruction);

/// Emits a jump to `label` that is taken if the branch is.
void emit_branch(Assembler& code, const isa::Instruction& branch, const Xbyak::Label& label);

/// Where `b` of an instruction's result is.
Place second_operand(const Assembler& code, const isa::Instruction& instruction);

}  // namespace softdpa::engine::x86
