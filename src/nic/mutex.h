#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/types.h"

namespace softdpa::nic {

inline void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Together these order as two full fences would. The light one is free, and the heavy one takes
/// microseconds, since the kernel makes every running thread of the process fence.
void light_fence();
void heavy_fence();

/// A lock for the paths of packets and activations, where it is held for a fraction of a
/// microsecond. An atomic exchange waits for every cache line that was just written for a peer, so
/// it avoids them.
///
/// It is released with a plain store. So nobody wakes a waiter: it spins, with newcomers standing
/// back, and sleeps a little whenever that was not enough.
///
/// A thread that has taken it many times in a row becomes its favourite, and takes it with a plain
/// store too: it raises a flag of its own, and then looks whether it is still the favourite. Any
/// other thread ends the favour, makes a heavy fence, and then looks at that flag, so one of the
/// two sees the other. A former favourite may yet raise its flag for a moment, however late, so a
/// flag never passes to another thread.
class Mutex : Pinned {
 public:
  bool try_lock() { return enter_as_favourite() || enter(); }
  void lock() {
    if (!try_lock()) wait();
  }
  void unlock() { held_[entrance_].store(false, std::memory_order_release); }

  /// In a forked child, the threads that were waiting are gone.
  void forget_waiters() { waiters_ = 0; }

 private:
  /// So many threads can ever be the favourite. The flag after theirs is for everybody.
  static constexpr u8 seats = 4;
  static constexpr u8 common = seats;

  /// A multiple of `seats`.
  static std::uintptr_t own_thread() {
    return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
  }

  bool enter_as_favourite() {
    const std::uintptr_t favourite = favourite_.load(std::memory_order_relaxed);
    const std::uintptr_t seat = favourite ^ own_thread();
    if (seat >= seats || held_[seat].load(std::memory_order_acquire)) return false;
    held_[seat].store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (favourite_.load(std::memory_order_acquire) != favourite) [[unlikely]] {
      held_[seat].store(false, std::memory_order_release);
      return false;
    }
    entrance_ = seat;
    return true;
  }
  bool enter();
  bool seize();
  /// False while the favourite is still inside.
  bool end_favour();
  void begin_favour();
  void wait();

  std::atomic<std::uintptr_t> favourite_ = 0;  ///< Its thread plus its seat.
  std::array<std::atomic<bool>, seats + 1> held_{};
  u8 entrance_ = common;  ///< The holder's flag.
  std::atomic<u32> waiters_ = 0;

  // For whoever has raised the common flag.
  u8 favoured_seat_ = common;  ///< Until its thread has been seen outside.
  u8 favours_ended_ = 0;
  u32 streak_ = 0;
  std::uintptr_t last_thread_ = 0;
  std::array<std::uintptr_t, seats> seated_{};
};

}  // namespace softdpa::nic
