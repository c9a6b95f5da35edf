// Time that stands still while a debugger has device code stopped. There is one in a process.
#pragma once

#include "base/clock.h"

namespace softdpa {

/// Stops running_time() for as long as it exists. Several may overlap.
class ClockPause : Pinned {
 public:
  ClockPause();
  ~ClockPause();

  static bool is_on();
};

/// The host's time, less all pauses.
Nanoseconds running_time();

/// Device code does not see the pauses. The NIC does, as it goes on answering its peers.
class PausingClock final : public Clock {
 public:
  Nanoseconds now() const override { return HostClock().now(); }
  Nanoseconds after(u64 /*instructions*/) const override { return running_time(); }
};

}  // namespace softdpa
