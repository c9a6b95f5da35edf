#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "check/reporter.h"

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

  /// `explain` is called on another thread before the end, to raise findings about what is stuck.
  void on_timeout(std::function<void()> explain);

 private:
  [[noreturn]] void expire(double seconds, bool whole_run);
  void explain_all();

  Tally* tally_;
  Reporter& reporter_;
  std::mutex mutex_;
  std::vector<std::function<void()>> explainers_;
};

}  // namespace softdpa::check
