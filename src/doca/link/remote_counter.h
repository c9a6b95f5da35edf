// The two ends of a sync event that another process can reach.
#pragma once

#include "doca/link/pci_memory.h"
#include "dpa/counter.h"

namespace softdpa::doca {

/// A counter's word as the NIC sees it: a write or an atomic there wakes the waiters.
class CounterMemory final : public nic::Memory {
 public:
  /// Where peers find the word. Any aligned address would do.
  static constexpr Range range{4 * KiB, sizeof(u64)};

  explicit CounterMemory(std::shared_ptr<dpa::Counter> counter) : counter_(std::move(counter)) {}

  nic::Region region() { return {{this, range.address}, range.size, nic::access::all}; }

  u8* reach(u64 address, u64 /*length*/, bool /*writing*/) override {
    return counter_->word() + (address - range.address);
  }
  void written() override { counter_->recheck(); }

 private:
  std::shared_ptr<dpa::Counter> counter_;
};

/// A counter across the PCI bus. Its owner cannot tell us of changes, so while anyone waits, a
/// thread reads it into a mirror, as a card would poll. Safe from any thread.
class RemoteCounter : Pinned {
 public:
  RemoteCounter(Hub& hub, const Descriptor& descriptor);
  ~RemoteCounter();

  /// These fail as PciImport's calls do.
  u64 get();
  void set(u64 value);
  u64 add(u64 addend);

  /// The mirror, up to date, and kept so until the matching unwatch(). It is abandoned once the
  /// counter is gone.
  dpa::Counter& watch();
  void unwatch() { --watchers_; }
  dpa::Counter& mirror() { return mirror_; }

 private:
  void refresh();
  void keep_refreshing();

  PciImport memory_;
  const u64 address_;
  dpa::Counter mirror_;
  std::atomic<u32> watchers_ = 0;
  std::mutex mutex_;  ///< Orders the refreshes.
  std::condition_variable changed_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace softdpa::doca
