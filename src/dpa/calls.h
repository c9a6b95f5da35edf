// The two ways for the host to run a device function directly.
#pragma once

#include "dpa/activation.h"

namespace softdpa::dpa {

/// Runs an RPC and gives its result. Fails with driver if the process crashes or halts first.
u64 call(const std::shared_ptr<Process>& process, Job job);

struct Launch {
  Job job;
  /// If there is one, no rank starts until it has reached the threshold.
  std::shared_ptr<Counter> wait;
  u64 threshold = 0;
  /// If there is one, it is updated once, after all ranks have returned.
  std::shared_ptr<Counter> completion;
  u64 count = 0;
  bool adds = false;  ///< Or sets.
};

/// Returns at once. Launches are ordered only by their counters.
void launch(const std::shared_ptr<Process>& process, Launch request);

}  // namespace softdpa::dpa
