// Tells a thread that is waiting from one that is working, by watching some of its instructions.
// It looks at what the thread does and never at the time, so a slow host changes no verdict.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/code.h"
#include "engine/hart.h"

namespace softdpa::engine {

/// From the most deserving of a turn to the least.
enum class Activity : u8 {
  working,
  /// It watches a word or the clock, and changes nothing outside its stack, but it also counts
  /// towards an end of its own.
  polling,
  /// It watches a word, and none of its other tests is moving. It may be keeping statistics.
  spinning,
  /// It has come back to the same state, so it can do nothing new until someone else does.
  waiting,
};
inline constexpr size_t activity_count = 4;

class SpinProbe {
 public:
  /// Watches `hart` from where it stands, for at most `steps` instructions.
  SpinProbe(const Hart& hart, const Memory& memory, const Code& code, i64 steps)
      : hart_(hart),
        memory_(memory),
        code_(code),
        start_pc_(hart.pc),
        start_registers_(hart.x),
        steps_left_(steps) {}

  /// Call before each instruction, until it gives a verdict.
  std::optional<Activity> observe();

  /// Whether an instruction that it has observed changes memory outside the stack.
  bool saw_change() const { return changed_outside_; }

  /// The instruction just executed was a call that changed nothing.
  void note_poll();

 private:
  /// Where a value came from: a hash of an outside address that it depends on, or 0 for none.
  using Source = u64;

  struct Test {
    u64 pc, a, b;
    Source source;

    bool operator==(const Test&) const = default;
  };

  /// What happened between two visits to the starting pc.
  struct Lap {
    std::vector<Test> tests;
    u64 reads = 0;  ///< A hash of what was read outside the stack.
    bool reads_clock = false;
  };

  std::optional<Activity> finish_lap();
  std::optional<Activity> compare_laps() const;
  /// Gives the source of what the instruction loads.
  Source observe_access(const isa::Instruction& instruction);
  bool stack_is_restored() const;

  const Hart& hart_;
  const Memory& memory_;
  const Code& code_;
  const u64 start_pc_;
  const std::array<u64, isa::register_count> start_registers_;
  i64 steps_left_;

  std::array<Source, isa::register_count> sources_{};
  Source stack_source_ = 0;               ///< A call that polled may have left its answer there.
  std::map<u64, u64> first_stack_words_;  ///< What each word that was stored to held at the start.
  bool changed_outside_ = false;
  bool saw_clock_ = false;
  bool started_ = false;
  int laps_ = 0;
  Lap lap_;
  Lap previous_lap_;
};

}  // namespace softdpa::engine
