#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/types.h"

namespace softdpa {

/// Tells when a thread of the user's has stopped making library calls: it sleeps, or spins by
/// itself. Time in which it only waits for a CPU does not count, so a busy machine changes nothing.
class HostAbsence {
 public:
  /// How often to ask.
  static constexpr std::chrono::milliseconds interval{10};

  explicit HostAbsence(pid_t thread) : thread_(thread) {}

  /// `beats` is any number that changes while the thread is present.
  bool has_lasted(u64 beats, bool in_call);

 private:
  const pid_t thread_;
  u64 beats_ = 0;
  u32 looks_ = 0;  ///< These three are since the beats last changed.
  u32 looks_asleep_ = 0;
  Nanoseconds first_cpu_time_{};
};

}  // namespace softdpa
