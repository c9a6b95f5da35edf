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

  /// A decoded instruction, with the address of the code that executes it.
  struct Op {
    const void* handler;
    i32 imm;
    u8 rd;
    u8 rs1;
    u8 rs2;
    u8 length;
  };

 private:
  template <bool observed>
  std::vector<Op> decode() const;
  /// Without a hart it only gives its table of handlers, which no other function can name.
  template <bool observed>
  [[gnu::noinline]] Stop dispatch(Hart* hart, const Memory* memory, i64 budget,
                                  const void* const** handlers) const;

  const Code& code_;
  const Clock& clock_;
  std::vector<Op> ops_;           ///< One for each slot of the code, then one that is illegal.
  std::vector<Op> observed_ops_;  ///< The same, with the handlers that report.
};

}  // namespace softdpa::engine
