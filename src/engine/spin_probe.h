// Tells a thread that is waiting from one that is working, by watching a few of its instructions.
// It looks at what the thread does and never at the time, so a slow host changes no verdict.
#pragma once

#include <optional>

#include "engine/code.h"
#include "engine/hart.h"

namespace softdpa::engine {

enum class Activity : u8 {
  working,
  /// It reads the same things again and again and changes nothing outside its stack, but counts or
  /// watches the clock. That is probably a wait, but it may end by itself.
  polling,
  /// It has come back to the same state, so it can do nothing new until someone else does.
  waiting,
};

class SpinProbe {
 public:
  /// Watches `hart` from where it stands, for at most `steps` instructions.
  SpinProbe(const Hart& hart, const Memory& memory, const Code& code, int steps)
      : hart_(hart),
        memory_(memory),
        code_(code),
        start_pc_(hart.pc),
        start_registers_(hart.x),
        steps_left_(steps) {}

  /// Call before each instruction, until it gives a verdict.
  std::optional<Activity> observe();

  /// The instruction just executed was a call that changed nothing.
  void note_poll() { lap_.reads_outside = true; }

 private:
  /// What happened between two visits to the starting pc.
  struct Lap {
    u64 reads = 0;  ///< A hash of what was read outside the stack.
    bool reads_outside = false;

    bool operator==(const Lap&) const = default;
  };

  std::optional<Activity> finish_lap();
  /// False if the instruction is about to change memory outside the stack.
  bool observe_access(const isa::Instruction& instruction);

  const Hart& hart_;
  const Memory& memory_;
  const Code& code_;
  const u64 start_pc_;
  const std::array<u64, isa::register_count> start_registers_;
  int steps_left_;
  bool started_ = false;
  bool self_changing_ = false;  ///< It changed its stack or read a counter.
  Lap lap_;
  Lap previous_lap_;
};

}  // namespace softdpa::engine
