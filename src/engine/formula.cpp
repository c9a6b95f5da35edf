#include "engine/formula.h"

#include <array>

namespace softdpa::engine {
namespace symbolic {
namespace {

/// A right operand: `b`, or a constant.
struct Right {
  constexpr Right() = default;
  constexpr Right(i32 value) : is_b(false), constant(value) {}

  bool is_b = true;
  i32 constant = 0;
};

/// The steps that lead from `a` to a value.
struct Left {
  constexpr Left then(Operator op, Right right = 0) const {
    Left next = *this;
    next.steps.at(next.count++) = {op, bits, right.is_b, right.constant};
    if (op == Operator::sext || op == Operator::zext) next.bits = 64;
    return next;
  }

  u8 bits = 64;
  u8 count = 0;
  std::array<Step, 3> steps{};
};

constexpr Right word(Right b) {
  return b;
}

constexpr Left word(Left a) {
  a.bits = 32;
  return a;
}

/// A small shift and an addition become one step, as they are one instruction on most hosts.
constexpr Left operator+(Left a, Right b) {
  u8 scale = 1;
  if (a.count > 0) {
    const Step& last = a.steps[a.count - 1];
    if (last.op == Operator::shl && !last.takes_b && last.constant <= 3) {
      scale <<= last.constant;
      --a.count;
    }
  }
  a = a.then(Operator::add, b);
  a.steps[a.count - 1].scale = scale;
  return a;
}

constexpr Left operator-(Left a, Right b) {
  return a.then(Operator::subtract, b);
}
constexpr Left operator*(Left a, Right b) {
  return a.then(Operator::multiply, b);
}
constexpr Left operator&(Left a, Right b) {
  return a.then(Operator::bit_and, b);
}
constexpr Left operator|(Left a, Right b) {
  return a.then(Operator::bit_or, b);
}
constexpr Left operator^(Left a, Right b) {
  return a.then(Operator::bit_xor, b);
}
constexpr Left operator~(Left a) {
  return a.then(Operator::bit_not);
}

#define X(name)                    \
  constexpr Left name(Left a) {    \
    return a.then(Operator::name); \
  }
SOFTDPA_UNARY_OPERATORS(X)
#undef X
#define X(name)                          \
  constexpr Left name(Left a, Right b) { \
    return a.then(Operator::name, b);    \
  }
SOFTDPA_BINARY_OPERATORS(X)
#undef X

constexpr std::array formulas{
#define INSN(name, match, mask, format, kind, type, result) \
  [](Left a, [[maybe_unused]] Right b) { return result; }({8 * sizeof(type)}, {}),
#include "isa/instructions.def"
};

}  // namespace
}  // namespace symbolic

std::span<const Step> formula_of(isa::Opcode opcode) {
  const auto& formula = symbolic::formulas[static_cast<size_t>(opcode)];
  return {formula.steps.data(), formula.count};
}

}  // namespace softdpa::engine
