// What an instruction computes, as data for a code generator. The result column of the instruction
// table is evaluated on symbols, so the translator cannot disagree with the interpreter about which
// operators an instruction applies.
#pragma once

#include <span>

#include "isa/instruction.h"

namespace softdpa::engine {

// Named as in isa/operators.h, where each is defined.
// clang-format off
#define SOFTDPA_UNARY_OPERATORS(X) \
  X(sext) X(zext) X(sext_byte) X(sext_half) \
  X(leading_zeros) X(trailing_zeros) X(ones) X(swap_bytes) X(zero_bytes)
#define SOFTDPA_BINARY_OPERATORS(X) \
  X(equal) X(unequal) X(less) X(not_less) X(below) X(not_below) \
  X(and_not) X(or_not) X(shl) X(shr) X(sar) X(rotl) X(rotr) \
  X(replace) X(smin) X(smax) X(umin) X(umax) X(sdiv) X(udiv) X(srem) X(urem) \
  X(high_signed) X(high_mixed) X(high_unsigned) X(set_bit) X(clear_bit) X(flip_bit) \
  X(carryless_low) X(carryless_high) X(carryless_reversed)
// clang-format on

enum class Operator : u8 {
  add,
  subtract,
  multiply,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
#define X(name) name,
  SOFTDPA_UNARY_OPERATORS(X) SOFTDPA_BINARY_OPERATORS(X)
#undef X
};

/// Applies an operator to the running value, which starts as `a`.
struct Step {
  Operator op = Operator::add;
  u8 bits = 64;          ///< The width of the running value before the step: 32 or 64.
  bool takes_b = false;  ///< Otherwise the right operand, if there is one, is `constant`.
  i32 constant = 0;
  u8 scale = 1;  ///< An `add` first multiplies the running value by this: 1, 2, 4 or 8.
};

/// Whether hosts can apply it to memory in one instruction.
constexpr bool has_update_form(Operator op) {
  using enum Operator;
  return op == add || op == subtract || op == bit_and || op == bit_or || op == bit_xor;
}

constexpr bool is_commutative(const Step& step) {
  return step.scale == 1 && step.op != Operator::subtract &&
         (has_update_form(step.op) || step.op == Operator::multiply);
}

std::span<const Step> formula_of(isa::Opcode opcode);

}  // namespace softdpa::engine
