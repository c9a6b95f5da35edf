#pragma once

#include <vector>

#include "nic/keys.h"
#include "nic/sinks.h"

namespace softdpa::nic {

struct RqConfig {
  Place ring;
  u32 size = 0;  ///< Entries: a power of two, or 0 for a queue pair that receives nothing.
  u32 stride = segment_size;  ///< Bytes of each entry: a power of two from 16 to 512.
  /// A DoorbellRecord, whose first word counts the entries posted, in 16 bits. There is no other
  /// doorbell: the word is read whenever a message arrives.
  Place doorbell;
  /// Each entry starts with a NextSegment, which names the one to take after it, starting from
  /// entry 0. It is read when the entry is taken. Otherwise they are taken in turn.
  bool linked = false;
  EventSink* events = nullptr;
};

/// A receive that the NIC has taken. It has a copy, so the entry itself may be written again.
struct TakenReceive {
  u16 counter = 0;  ///< What its completion will say: its number, or in a linked queue its index.
  u64 capacity = 0;
  std::vector<Sge> sges;
};

/// The NIC's end of a receive ring: a queue pair's own, or one that several share, which must
/// outlive them. Its buffers are looked up in its own domain.
class ReceiveQueue : Pinned {
 public:
  ReceiveQueue(const ProtectionDomain& domain, const RqConfig& config);

  u32 number() const { return number_; }

  /// Asks for one srq_limit event when fewer than `limit` receives are left. It is then 0 again.
  void set_limit(u32 limit);

  struct Counts {
    u32 taken = 0;
    u32 available = 0;
    u32 limit = 0;
    u32 misses = 0;  ///< Times that a receive was wanted, and there was none.
  };
  Counts counts() const;

  // For the rest of nic/, under the lock.

  u32 available() const;
  u32 domain() const { return domain_.number; }
  bool take(TakenReceive& receive);
  void reset() { taken_ = next_ = 0; }

 private:
  ProtectionDomain domain_;
  RqConfig config_;
  u32 number_;
  u32 taken_ = 0;
  u16 next_ = 0;
  u32 limit_ = 0;
  u32 misses_ = 0;
};

}  // namespace softdpa::nic
