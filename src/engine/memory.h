// The address space of one DPA process.
//
//   guard | code, constants | guard | static data | guard | heap ... limit | guard
//         ^ isa::link_address       ^ writable_start
//
// It lives in one host mapping, followed by its shadow: a byte for each byte, zero where access is
// allowed. Allowed memory therefore needs no shadow pages of its own, and an access of any size and
// alignment is checked exactly by one load. An access must pass two tests: that it lies within the
// bounds, so that it has a shadow, and that its shadow is zero.
//
// Two invariants let the translator check less and miss nothing (stretch.h): every run of
// forbidden bytes is at least `min_redzone` long, and each guard is `guard_size` long.
#pragma once

#include <atomic>

#include "base/types.h"
#include "isa/elf.h"

namespace softdpa::engine {

enum class Access : u8 { read, write };

/// The addresses that have a shadow: those with `address - low < span`.
struct Bounds {
  u64 low = 0;
  u64 span = 0;

  bool contains(u64 address) const { return address - low < span; }
};

class Memory : Pinned {
 public:
  static constexpr u64 min_redzone = 256;
  static constexpr u64 guard_size = 64 * KiB;
  /// How far the bounds reach into the guards, so that testing a base register stands for testing
  /// that register plus any offset.
  static constexpr u64 slack = 4 * KiB;
  static constexpr u64 arena_size = 0x7f000000;
  /// From a byte to its shadow. It fits the displacement of an x86 instruction. The half page keeps
  /// the CPU from taking a load of the shadow to depend on a store to the byte.
  static constexpr u64 shadow_distance = arena_size + 2 * KiB;
  /// The heap may grow up to here.
  static constexpr u64 end = isa::link_address + arena_size - 3 * guard_size;

  /// Loads the program's segments. Fails with no_memory if the address space cannot be had.
  explicit Memory(const isa::DeviceElf& elf);
  ~Memory();

  /// What to add to a guest address to get the host's.
  u64 bias() const { return bias_; }
  u8* host(u64 address) const { return reinterpret_cast<u8*>(address + bias_); }

  /// They only ever widen, so a stale copy is safe.
  Bounds bounds(Access access) const {
    const u64 low = (access == Access::read ? isa::link_address : writable_start_) - slack;
    return {low, limit_.load(std::memory_order_acquire) + slack - low};
  }

  /// How many of `size` bytes from `address` on may be accessed before the first that may not.
  u64 allowed_bytes(u64 address, u64 size, Access access) const;
  bool allows(u64 address, u64 size, Access access) const {
    return allowed_bytes(address, size, access) == size;
  }

  // For the heap, which serialises these calls.

  u64 heap_start() const { return heap_start_; }
  /// Allows a range that is not allowed now.
  void expose(isa::AddressRange range);
  /// Forbids a range and zeroes it. The pages of a big one go back to the system.
  void hide(isa::AddressRange range);

 private:
  void poison(u64 from, u64 to);
  void unpoison(u64 from, u64 to);
  u8* shadow(u64 address) const { return host(address) + shadow_distance; }

  void* mapping_;
  u64 bias_;
  u64 writable_start_ = 0;
  u64 heap_start_ = 0;
  std::atomic<u64> limit_ = isa::link_address;  ///< Nothing from here on was ever allowed.
};

/// Whether static data of the program covers the range. That never changes while it runs.
bool is_static(const isa::DeviceElf& elf, isa::AddressRange range, Access access);

/// Guest threads race by design, at any alignment, and a poll must see another's store.
template <class T>
struct [[gnu::packed, gnu::may_alias]] GuestWord {
  volatile T value;
};

template <class T>
[[gnu::no_sanitize_thread]] inline T load_racy(u64 host_address) {
  return reinterpret_cast<const GuestWord<T>*>(host_address)->value;
}

template <class T>
[[gnu::no_sanitize_thread]] inline void store_racy(u64 host_address, T value) {
  reinterpret_cast<GuestWord<T>*>(host_address)->value = value;
}

}  // namespace softdpa::engine
