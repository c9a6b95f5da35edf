// A connection's receive window: N slots of host memory, which the library keeps posted. Receive k
// goes to slot k % N, and is posted once k < acked + N. The NIC's lock guards the counts.
#pragma once

#include <softdpa/rdmi_info.h>

#include "doca/memory/range.h"
#include "nic/nic.h"
#include "nic/receive_queue.h"

namespace softdpa::doca {

class ReceiveWindow : Pinned {
 public:
  /// With an empty buffer it has no slots, and so refuses every message.
  ReceiveWindow(const nic::ProtectionDomain& domain, Range buffer, u32 slot_size);

  nic::ReceiveQueue& queue() { return queue_; }

  /// Under the NIC's lock: counts a completion, and says whether the program is to see it. The
  /// program has posted none of the receives, so of a queue pair's failure it is told only once.
  bool admit(const nic::Cqe& entry);
  /// Fails with invalid_value if fewer slots are full.
  void ack(u32 count);
  /// The address of the next unclaimed receive's slot, or 0.
  u64 claim();

  /// Sets the fields that are about the window.
  void describe(softdpa_rdmi_info& info) const;
  /// Whether a message has been turned away since the last ack.
  bool has_refused() const { return queue_.counts().misses != misses_at_ack_; }

 private:
  u64 address_of(u64 receive) const { return buffer_.address + receive % slots_ * slot_size_; }
  void post_free_slots();

  nic::Nic& nic_;
  const Range buffer_;
  const u32 slot_size_;
  const u32 slots_;
  std::optional<nic::MemoryKey> key_;
  std::vector<nic::DataSegment> ring_;  ///< A huge window has more slots than a ring can have.
  nic::DoorbellRecord doorbell_{0, 0};
  nic::ReceiveQueue queue_;
  u64 posted_ = 0;
  u64 claimed_ = 0;
  u64 delivered_ = 0;
  u64 acked_ = 0;
  std::atomic<u32> misses_at_ack_ = 0;
  bool failed_ = false;
};

}  // namespace softdpa::doca
