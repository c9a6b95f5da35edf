// What the interpreter's handlers share during one run, and all that they do besides computing.
#pragma once

#include <utility>

#include "engine/interpreter.h"
#include "engine/observer.h"

namespace softdpa::engine {

class Execution {
 public:
  using Op = Interpreter::Op;

  Execution(const Interpreter& interpreter, Hart& hart, const Memory& memory)
      : interpreter_(interpreter),
        hart_(hart),
        memory_(memory),
        ops_((hart.observer != nullptr ? interpreter.observed_ops_ : interpreter.ops_).data()),
        slots_(interpreter.code_.slots()),
        op_by_slot_(interpreter.op_by_slot_.data()),
        slot_by_op_(interpreter.slot_by_op_.data()),
        run_start_(hart.pc) {}

  /// As Interpreter::run, from a pc within the code.
  Stop run(i64 budget);

  u64 pc(const Op* op) const { return Code::pc_of(slot_by_op_[op - ops_]); }
  const isa::Instruction& instruction(const Op* op) const { return interpreter_.code_.at(pc(op)); }
  bool is_code(u64 address) const { return Code::slot_of(address) < slots_; }
  const Op* op_at(u64 address) const { return ops_ + op_by_slot_[Code::slot_of(address)]; }

  // A handler ends with one of these, unless it goes on to the next. `op` has had no effect.

  void stop(const Op* op, i64 budget, Stop why) {
    op_ = op;
    budget_ = budget;
    stop_ = why;
  }
  void fault(const Op* op, i64 budget, const Fault& what) {
    hart_.fault = what;
    stop(op, budget, Stop::fault);
  }
  /// For an access that has failed its tests. That may have been only for stale bounds.
  void reconsider(const Op* op, i64 budget);
  /// For a jump to what is not code.
  [[gnu::noinline]] void leave_code(const Op* op, i64 budget, u64 target);

  u64 counter(const Op* op, i64 budget, isa::Opcode opcode);

  /// Tells the observer of the run that the jump at `op` ends.
  void end_run(const Op* op, u64 target, bool is_branch) {
    hart_.observer->ran({std::exchange(run_start_, target), pc(op) + op->length, target,
                         is_branch ? Exit::branch : exit_of(*op)});
  }

 private:
  static Exit exit_of(const Op& jump) {
    constexpr u8 t0 = 5;  // The other link register.
    if (jump.rd != isa::register_count) return Exit::call;
    return jump.rs1 == isa::ra || jump.rs1 == t0 ? Exit::ret : Exit::jump;
  }

  /// Tells it of all before `op`.
  void cut_run(const Op* op);

  const Interpreter& interpreter_;
  Hart& hart_;
  const Memory& memory_;
  const Op* const ops_;
  const size_t slots_;
  const u32* const op_by_slot_;
  const u32* const slot_by_op_;
  u64 run_start_;           ///< The first instruction that the observer has not been told of.
  u64 retired_at_end_ = 0;  ///< Of the budget that the handlers have.

  const Op* op_ = nullptr;
  i64 budget_ = 0;
  Stop stop_ = Stop::budget;
};

}  // namespace softdpa::engine
