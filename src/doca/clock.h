#pragma once

#include <doca_clock.h>

#include "base/clock.h"
#include "doca/device.h"

namespace softdpa::doca {
class DeviceClock;
}

struct doca_clock : softdpa::Handle<softdpa::doca::DeviceClock> {};

namespace softdpa::doca {

/// Reads the host's clocks and the card's. Each `id` is one of DOCA_CLOCK_*.
class DeviceClock : public doca_clock {
 public:
  struct Pair {
    doca_clock_timespec_t first;
    doca_clock_timespec_t second;
    u64 accuracy;  ///< In the first's unit.
  };

  /// `card_time` is what completions' timestamps and device code's counters follow.
  DeviceClock(Device& device, const Clock& card_time)
      : device_use_(device.users(), "clock"), card_time_(card_time) {}

  doca_clock_timespec_t read(u64 id) const;
  Pair read_together(u64 id, u64 card_id) const;

 private:
  /// Cycles or nanoseconds.
  u64 ticks(u64 id) const;

  Use device_use_;
  const Clock& card_time_;
};

}  // namespace softdpa::doca
