#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/host_call.h"
#include "dpa/free_space.h"
#include "engine/memory.h"

namespace softdpa::dpa {

struct Allocation : isa::AddressRange {
  /// Only a user's block counts against the heap's size, or can be freed by the user.
  enum class Use { user, stack, library };

  Use use = Use::user;
  isa::AddressRange extent;  ///< With the forbidden bytes on both sides.
  HostCall allocated;
  std::optional<HostCall> freed;
};

/// The allocator of a DPA process. Its records are out of the guest's reach. A freed block is not
/// reused for a long time, so that a late access still finds it forbidden. Safe from any thread.
class Heap : Pinned {
 public:
  static constexpr u64 alignment = 64;

  /// `serial` counts the processes of the machine.
  Heap(engine::Memory& memory, u64 capacity, u64 serial);

  /// The block is zero. Nothing if there is no room. `boundary` is a power of two.
  std::optional<u64> allocate(u64 size, Allocation::Use use, u64 boundary = alignment);
  /// False if no live block of that use starts there.
  bool free(u64 address, Allocation::Use use);

  /// The block, live or freed, whose extent covers `address`, or else the closest within `reach`.
  std::optional<Allocation> find(u64 address, u64 reach = 0) const;
  std::vector<Allocation> live_blocks() const;

  u64 capacity() const { return capacity_; }
  u64 used() const;

 private:
  FreeSpace& space_for(Allocation::Use use) {
    return use == Allocation::Use::stack ? stack_space_ : space_;
  }
  void recycle_oldest();

  engine::Memory& memory_;
  const u64 capacity_;
  mutable std::mutex mutex_;
  std::map<u64, Allocation> blocks_;  ///< By the start of their extent.
  std::deque<std::map<u64, Allocation>::iterator> quarantine_;
  u64 quarantine_weight_ = 0;
  u64 used_ = 0;
  FreeSpace stack_space_;
  FreeSpace space_;
};

}  // namespace softdpa::dpa
