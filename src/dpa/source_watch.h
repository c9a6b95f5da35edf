// Finds a source that changes between its doorbell and the sight of its completion. It compares
// bytes, so no store pays, and it follows one request at a time for each queue pair.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "isa/elf.h"

namespace softdpa::dpa {

class Process;

class SourceWatch : Pinned {
 public:
  explicit SourceWatch(Process& process) : process_(process) {}

  // These three are called under the NIC's lock.

  /// Whether to start() on this queue pair's next request.
  bool wants(u32 qp);
  void start(u32 qp, u16 counter, isa::AddressRange source, u64 posted_at);
  /// What the NIC itself overwrites was no mistake of the program's.
  void on_nic_write(isa::AddressRange range) {
    if (watched_.load(std::memory_order_relaxed) != 0) drop_overlapping(range);
  }

  /// The request's completion has been seen. Raises buffer-in-flight if its source has changed.
  void finish(u32 qp, u16 counter) {
    if (slot_of(qp).request.load(std::memory_order_relaxed) == tag_of(qp, counter))
      compare(qp, counter);
  }

 private:
  struct Slot {
    std::atomic<u64> request = 0;  ///< Its tag, or 0.
    u64 offers = 0;
    isa::AddressRange source;
    u64 posted_at = 0;
    std::array<u8, 256> bytes{};
  };

  static u64 tag_of(u32 qp, u16 counter) { return u64{1} << 63 | u64{qp} << 16 | counter; }
  Slot& slot_of(u32 qp) { return slots_[qp % slots_.size()]; }
  void clear(Slot& slot);
  void drop_overlapping(isa::AddressRange range);
  void compare(u32 qp, u16 counter);

  Process& process_;
  std::mutex mutex_;
  std::atomic<u32> watched_ = 0;
  std::array<Slot, 8> slots_;
};

}  // namespace softdpa::dpa
