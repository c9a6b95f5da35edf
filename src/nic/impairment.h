#pragma once

#include <map>
#include <random>
#include <vector>

#include "base/settings.h"
#include "nic/link.h"
#include "roce/timers.h"

namespace softdpa::nic {

/// The bad network that the link_* settings ask for, applied to the packets that a process
/// receives.
class Impairment {
 public:
  Impairment(const Settings& settings, u32 seed) : settings_(settings), random_(seed) {}

  static bool is_wanted(const Settings& settings);

  /// Loses the packet, or keeps copies of it until they are due.
  void take(const Arrival& arrival, Nanoseconds now);

  Nanoseconds next_due() const { return held_.empty() ? roce::never : held_.begin()->first; }

  template <class Deliver>
  void release(Nanoseconds now, const Deliver& deliver) {
    while (next_due() <= now) {
      Held held = std::move(held_.extract(held_.begin()).mapped());
      held.arrival.payload = held.bytes.data() + prefix_size(held.arrival.packet);
      deliver(held.arrival);
    }
  }

 private:
  struct Held {
    Arrival arrival;
    std::vector<u8> bytes;
  };

  bool happens(double percent);

  const Settings& settings_;
  std::mt19937 random_;
  std::multimap<Nanoseconds, Held> held_;
  u64 packets_ = 0;
};

}  // namespace softdpa::nic
