#pragma once

#include <functional>

#include "engine/block_plan.h"
#include "engine/x86/assembler.h"

namespace softdpa::engine::x86 {

/// Gives the label of code that hands the current instruction to the interpreter.
using Bailout = std::function<const Xbyak::Label&()>;

void emit_bounds_test(Assembler& code, const Xbyak::Reg64& base, Access access,
                      const Xbyak::Label& bailout);

/// Emits a load, a store or an atomic, after its test if it has one.
void emit_access(Assembler& code, const isa::Instruction& instruction,
                 const std::optional<AccessTest>& test, const Bailout& bailout);

/// StoreLog::add, for a store that has just been made.
void emit_store_log(Assembler& code, const Located& store);

}  // namespace softdpa::engine::x86
