#pragma once

#include "base/clock.h"
#include "base/types.h"

namespace softdpa::nic {

class Core;

/// Takes work from a producer that can ring no doorbell, such as a GPU, and gives it to queue
/// pairs. While it is among Core::feeders it is part of every step, and so runs under the NIC's
/// lock.
class Feeder {
 public:
  /// Looks for work, and rings with QueuePair::ring(core, ...). Returns what that cost.
  virtual u32 feed(Core& core) = 0;
  /// When a step must come even if nothing else happens.
  virtual Nanoseconds next_look(Nanoseconds now) const = 0;

 protected:
  ~Feeder() = default;
};

}  // namespace softdpa::nic
