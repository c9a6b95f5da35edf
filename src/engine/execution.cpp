#include "engine/execution.h"

#include <algorithm>
#include <utility>

namespace softdpa::engine {
namespace {

constexpr u64 cycles_per_10_ns = 18;  // 1.8 GHz

/// Handlers call each other last. A build that does not make jumps of those calls needs a frame for
/// each, so they are given only this much of the budget at a time.
constexpr i64 max_chain = 1024;

}  // namespace

Stop Execution::run(i64 budget) {
  const u64 end = hart_.retired + budget;
  u64 retired = hart_.retired;
  hart_.frame.describe(memory_);
  hart_.frame.execution = this;
  op_ = op_at(hart_.pc);
  do {
    const i64 share = std::min<u64>(end - retired, max_chain);
    retired_at_end_ = retired + share;
    op_->handler(op_, share, hart_);
    retired = retired_at_end_ - budget_;
  } while (stop_ == Stop::budget && retired != end);

  if (stop_ != Stop::returned) cut_run(op_);
  hart_.pc = stop_ == Stop::returned ? exit_address : pc(op_);
  hart_.retired = retired;
  hart_.frame.execution = nullptr;
  return stop_;
}

void Execution::reconsider(const Op* op, i64 budget) {
  const isa::InstructionInfo& info = instruction(op).info();
  const Access access = info.writes_memory() ? Access::write : Access::read;
  const u64 address = hart_.x[op->rs1] + op->imm;
  if (!memory_.allows(address, info.size, access))
    return fault(op, budget, {FaultKind::access, access, address, info.size});
  hart_.frame.describe(memory_);
  stop(op, budget, Stop::budget);
}

void Execution::leave_code(const Op* op, i64 budget, u64 target) {
  if (target != exit_address) return fault(op, budget, {FaultKind::jump, Access::read, target});
  if (hart_.observer != nullptr)
    end_run(op, target, instruction(op).info().kind == isa::Kind::branch);
  stop(op, budget - 1, Stop::returned);
}

u64 Execution::counter(const Op* op, i64 budget, isa::Opcode opcode) {
  const u64 retired = retired_at_end_ - budget;
  if (opcode == isa::Opcode::rdinstret) return retired;
  const bool is_time = opcode == isa::Opcode::rdtime;
  if (hart_.observer != nullptr) {
    cut_run(op);
    if (const std::optional<u64> cycles = hart_.observer->cycles())
      return is_time ? *cycles / (100 * cycles_per_10_ns) : *cycles;
  }
  const u64 nanoseconds = interpreter_.clock_.after(retired - hart_.retired).count();
  return is_time ? nanoseconds / 1000
                 : static_cast<__uint128_t>(nanoseconds) * cycles_per_10_ns / 10;
}

void Execution::cut_run(const Op* op) {
  if (hart_.observer != nullptr && run_start_ != pc(op))
    hart_.observer->ran({std::exchange(run_start_, pc(op)), pc(op), pc(op), Exit::none});
}

}  // namespace softdpa::engine
