#pragma once

#include <optional>

#include "base/endian.h"

namespace softdpa::nic {

/// Memory that is not the host's, with its own addresses and its own checks: the DPA's.
class Memory {
 public:
  /// Where these bytes are in this process, or null if the NIC may not touch them now, in which
  /// case the memory raises its own finding. It is called under the NIC's lock, from any thread,
  /// just before each access, and must not call the NIC.
  virtual u8* reach(u64 address, u64 length, bool writing) = 0;
  /// Called in the same way, soon after a batch of writes has landed.
  virtual void written() {}
  /// Likewise, when an entry of a ring in it completes, if a DoorbellWitness asked for that.
  virtual void completed(u32 /*qp*/, u16 /*counter*/) {}

 protected:
  ~Memory() = default;
};

/// Where a ring, a doorbell record or a registered region starts.
struct Place {
  Memory* memory = nullptr;  ///< Null for the host's. It outlives whatever is placed in it.
  u64 address = 0;

  static Place of(const void* pointer) { return {nullptr, reinterpret_cast<u64>(pointer)}; }

  u8* reach(u64 offset, u64 length, bool writing) const {
    return memory == nullptr ? reinterpret_cast<u8*>(address + offset)
                             : memory->reach(address + offset, length, writing);
  }
};

/// The first word of a doorbell record, or nothing if its memory refuses.
inline std::optional<u32> read_counter(const Place& record) {
  const auto* const word = reinterpret_cast<const u32*>(record.reach(0, sizeof(u32), false));
  if (word == nullptr) return std::nullopt;
  return swap_big_endian(__atomic_load_n(word, __ATOMIC_ACQUIRE));
}

}  // namespace softdpa::nic
