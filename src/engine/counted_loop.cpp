#include "engine/counted_loop.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "engine/stretch.h"

namespace softdpa::engine {
namespace {

constexpr size_t max_turns = 8;
constexpr size_t max_unrolled_length = 160;

/// The instruction that steps `counter`, if nothing else writes that or `limit`.
const Located* step_of(std::span<const Located> body, u8 counter, u8 limit) {
  if (std::ranges::count(body, counter, &Located::rd) != 1 ||
      (limit != isa::zero && std::ranges::count(body, limit, &Located::rd) != 0))
    return nullptr;
  const Located& step = *std::ranges::find(body, counter, &Located::rd);
  const bool adds = step.opcode == isa::Opcode::addi || step.opcode == isa::Opcode::addiw;
  return adds && counter != isa::zero && step.rs1 == counter && step.imm != 0 ? &step : nullptr;
}

}  // namespace

std::optional<CountedLoop> as_counted_loop(const Block& block) {
  using enum isa::Opcode;
  using Order = CountedLoop::Order;
  const Located& branch = block.last();
  const std::span body = std::span(block.instructions).first(block.instructions.size() - 1);
  const size_t turns =
      std::min(max_turns, std::bit_floor(max_unrolled_length / block.instructions.size()));
  if (!block.loops_to_itself() || branch.info().kind != isa::Kind::branch || branch.opcode == beq ||
      turns < 2 || leading_stretch(body).size() != body.size())
    return std::nullopt;

  const Located* step = step_of(body, branch.rs1, branch.rs2);
  if (step == nullptr) step = step_of(body, branch.rs2, branch.rs1);
  if (step == nullptr) return std::nullopt;
  const u8 limit = step->rd == branch.rs1 ? branch.rs2 : branch.rs1;
  CountedLoop loop{.ahead = step->imm > 0 ? limit : step->rd,
                   .behind = step->imm > 0 ? step->rd : limit,
                   .order = Order::any,
                   .bits = static_cast<u8>(step->opcode == addi ? 64 : 32),
                   .turns = turns,
                   .safe_gap = static_cast<u32>((turns - 1) * std::abs(step->imm))};
  if (branch.opcode == bne) return loop;

  const bool wants_less = branch.opcode == blt || branch.opcode == bltu;
  if (loop.bits != 64 || loop.ahead != (wants_less ? branch.rs2 : branch.rs1)) return std::nullopt;
  loop.order = branch.opcode == blt || branch.opcode == bge ? Order::as_signed : Order::as_unsigned;
  return loop;
}

}  // namespace softdpa::engine
