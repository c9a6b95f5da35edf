#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "base/environment.h"
#include "base/random.h"
#include "nic/link.h"
#include "roce/timers.h"

namespace softdpa::nic {

/// The bad network that the link_* settings ask for, applied to the packets that a process
/// receives. A seeded run delays them too, but keeps each queue pair's in order.
class Impairment {
 public:
  Impairment(const Environment& environment, u64 seed);

  static bool is_wanted(const Environment& environment);
  /// Whether it does more than a seed's short delays, which no timer should notice.
  bool is_bad() const { return is_bad_; }
  /// Of those delays.
  Nanoseconds longest_jitter() const { return Nanoseconds(longest_jitter_); }

  /// Whether to answer a message as if no receive were posted.
  bool feigns_not_ready() { return happens(settings_.link_not_ready); }
  /// Whether the `peer_dies_after` setting has come due.
  bool has_killed_peers() const {
    return settings_.peer_dies_after != 0 && packets_ > settings_.peer_dies_after;
  }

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
  Nanoseconds jittered(u32 qp, Nanoseconds now);

  const Settings& settings_;
  const bool is_bad_;
  const u64 longest_jitter_;
  Random random_;
  std::unordered_map<u32, Nanoseconds> last_due_;  ///< By queue pair, while any packet is held.
  std::multimap<Nanoseconds, Held> held_;
  u64 packets_ = 0;
};

}  // namespace softdpa::nic
