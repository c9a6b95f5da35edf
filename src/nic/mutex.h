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

/// A lock for the packet path, where it is held for a fraction of a microsecond. It is released
/// with a plain store, since an atomic exchange there would wait for every cache line that was just
/// written for a peer. So nobody wakes a waiter: it spins, with newcomers standing back, and
/// sleeps a little whenever that was not enough.
class Mutex : Pinned {
 public:
  bool try_lock() { return waiters_.load(std::memory_order_relaxed) == 0 && seize(); }
  void lock() {
    if (!try_lock()) wait();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

  /// In a forked child, the threads that were waiting are gone.
  void forget_waiters() { waiters_ = 0; }

 private:
  bool seize() { return !held_.exchange(true, std::memory_order_acquire); }
  void wait();

  std::atomic<bool> held_ = false;
  std::atomic<u32> waiters_ = 0;
};

}  // namespace softdpa::nic
