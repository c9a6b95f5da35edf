#pragma once

#include <vector>

#include "base/clock.h"
#include "engine/code.h"
#include "engine/hart.h"

namespace softdpa::engine {

/// The reference engine, and the only place where faults are found: translated code leaves every
/// doubtful instruction to it.
class Interpreter {
 public:
  /// Only if it is `observed` may a hart have an observer.
  Interpreter(const Code& code, const Clock& clock, bool observed = false);

  /// Executes at most `budget` instructions, which must be positive, and counts them in the hart.
  Stop run(Hart& hart, const Memory& memory, i64 budget) const;

  struct Op;
  /// Executes `op` and those that follow it, until the thread stops or `budget` is spent.
  using Handler = void (*)(const Op* op, i64 budget, Hart& hart);

  /// A decoded instruction. The one that follows it in the code is the next Op.
  struct Op {
    Handler handler;
    i32 imm;  ///< For a direct jump, how many bytes away its target's Op is.
    u8 rd;
    u8 rs1;
    u8 rs2;
    u8 length;
  };

 private:
  friend Execution;

  void lay_out();
  template <bool observed>
  std::vector<Op> decode() const;

  const Code& code_;
  const Clock& clock_;
  std::vector<u32> op_by_slot_;  ///< With one more slot, which is illegal.
  std::vector<u32> slot_by_op_;
  std::vector<Op> ops_;
  std::vector<Op> observed_ops_;  ///< The same, with the handlers that report.
};

}  // namespace softdpa::engine
