#pragma once

#include <atomic>

#include "check/monitor.h"

namespace softdpa::check {

inline constexpr int timeout_status = 124;

/// How long a process may take to say what it was waiting for.
inline constexpr std::chrono::seconds time_to_explain{5};

/// Ends this process when its `timeout` setting, or that of its run, has passed. It is never
/// destroyed.
class Deadline : Pinned {
 public:
  /// Starts a thread if there is any limit. `tally` may be null.
  Deadline(double seconds, Tally* tally, Reporter& reporter);

  /// Has the monitor say what is stuck, before the end. In a forked child, which has no thread of
  /// the parent's, this also sets the deadline going again.
  void explain_with(Monitor& monitor);

 private:
  /// What is spent in a debugger does not count.
  Nanoseconds time_left() const;
  void start();
  [[noreturn]] void expire();

  const double seconds_;
  Tally* const tally_;
  Reporter& reporter_;
  std::optional<Nanoseconds> end_;
  bool whole_run_ = false;
  pid_t process_ = 0;  ///< That has the thread.
  std::atomic<Monitor*> monitor_ = nullptr;
};

}  // namespace softdpa::check
