#pragma once

#include <atomic>

#include "base/types.h"

namespace softdpa::nic {

inline void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// A lock for the packet path, where it is held for a fraction of a microsecond: it is inlined, and
/// a waiter spins for about that long before it sleeps.
class Mutex : Pinned {
 public:
  bool try_lock() {
    u32 expected = free;
    return state_.compare_exchange_strong(expected, held, std::memory_order_acquire);
  }
  void lock() {
    if (!try_lock()) wait();
  }
  bool has_sleepers() const { return state_.load(std::memory_order_relaxed) == contended; }
  void unlock() {
    if (state_.exchange(free, std::memory_order_release) == contended) wake();
  }

 private:
  static constexpr u32 free = 0;
  static constexpr u32 held = 1;
  static constexpr u32 contended = 2;

  void wait();
  void wake();

  std::atomic<u32> state_ = free;
};

}  // namespace softdpa::nic
