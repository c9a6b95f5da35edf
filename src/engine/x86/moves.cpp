#include "engine/x86/moves.h"

#include <algorithm>

#include "engine/x86/arithmetic.h"

namespace softdpa::engine::x86 {
namespace {

using namespace Xbyak::util;

void emit_move(Assembler& code, const Move& move) {
  if (move.constant) return code.move(move.to, *move.constant, rcx);
  const bool extends = move.extension != Source::Extension::none;
  const Place addend = Place::constant(move.addend);
  if (move.to == move.from && !extends)
    return emit_update(code, Operator::add, Sized(move.to, 64), addend);

  const Xbyak::Reg64 work = move.to.is_reg() ? move.to.reg() : rcx;
  Place value = emit_step(code, {Operator::add}, work, move.from, addend);
  if (extends) {
    const Operator op = move.extension == Source::Extension::sign ? Operator::sext : Operator::zext;
    value = emit_step(code, {op, 32}, work, value, addend);
  }
  code.move(move.to, value, rcx);
}

}  // namespace

void emit_moves(Assembler& code, std::vector<Move> moves) {
  const auto is_ready = [&](const Move& move) {
    return std::ranges::none_of(
        moves, [&](const Move& other) { return other.from == move.to && &other != &move; });
  };
  while (!moves.empty()) {
    const auto ready = std::ranges::find_if(moves, is_ready);
    if (ready != moves.end()) {
      emit_move(code, *ready);
      moves.erase(ready);
    } else {
      // Only cycles are left, so nothing is waiting in rax.
      code.move(Place::in(rax), moves.front().from);
      moves.front().from = Place::in(rax);
    }
  }
}

}  // namespace softdpa::engine::x86
