#include "nic/mutex.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <utility>

namespace softdpa::nic {
namespace {

/// Entries in a row that make a favourite. They save about what ending the favour costs, and each
/// time that it is ended, up to a limit, the next takes twice as many.
constexpr u32 first_streak = 512;
constexpr u8 max_doublings = 7;

bool ask_for_barrier(int command) {
  const int error = errno;
  const bool done = syscall(SYS_membarrier, command, 0, 0) == 0;
  errno = error;
  return done;
}

/// At load time, since it takes milliseconds once the process has threads.
const bool has_barrier = ask_for_barrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);

/// The library's would be a cancellation point.
void sleep_briefly(long nanoseconds) {
  const int error = errno;
  timespec left{0, nanoseconds};
  while (syscall(SYS_nanosleep, &left, &left) != 0 && errno == EINTR) continue;
  errno = error;
}

}  // namespace

void light_fence() {
  has_barrier ? std::atomic_signal_fence(std::memory_order_seq_cst)
              : std::atomic_thread_fence(std::memory_order_seq_cst);
}

[[gnu::noinline]] void heavy_fence() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  // The program may have forbidden the call since. No CPU keeps a store to itself for this long.
  if (has_barrier && !ask_for_barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) sleep_briefly(1'000'000);
}

[[gnu::noinline]] bool Mutex::enter() {
  return waiters_.load(std::memory_order_relaxed) == 0 && seize();
}

bool Mutex::seize() {
  if (held_[common].exchange(true, std::memory_order_acquire)) return false;
  if (favoured_seat_ != common && !end_favour()) {
    held_[common].store(false, std::memory_order_release);
    return false;
  }
  entrance_ = common;
  streak_ = std::exchange(last_thread_, own_thread()) == own_thread() ? streak_ + 1 : 0;
  if (streak_ == first_streak << favours_ended_) begin_favour();
  return true;
}

[[gnu::noinline]] bool Mutex::end_favour() {
  if (favourite_.load(std::memory_order_relaxed) != 0) {
    favourite_.store(0, std::memory_order_relaxed);
    heavy_fence();
    if (favours_ended_ < max_doublings) ++favours_ended_;
  }
  if (held_[favoured_seat_].load(std::memory_order_acquire)) return false;
  favoured_seat_ = common;
  return true;
}

/// The holder moves from the common flag to its own.
[[gnu::noinline]] void Mutex::begin_favour() {
  streak_ = 0;
  auto* const seat = std::ranges::find_if(
      seated_, [](std::uintptr_t thread) { return thread == 0 || thread == own_thread(); });
  if (!has_barrier || seat == seated_.end()) return;
  *seat = own_thread();
  entrance_ = favoured_seat_ = seat - seated_.begin();
  held_[entrance_].store(true, std::memory_order_relaxed);
  favourite_.store(own_thread() + entrance_, std::memory_order_relaxed);
  held_[common].store(false, std::memory_order_release);
}

[[gnu::noinline]] void Mutex::wait() {
  // An earlier waiter gets a moment to go first.
  for (u32 spin = 0; spin < 20 && waiters_.load(std::memory_order_relaxed) != 0; ++spin)
    relax_cpu();
  for (long pause = 5'000;; pause = std::min(2 * pause, 500'000L)) {
    bool seized = false;
    ++waiters_;
    for (u32 spin = 0; spin < 400 && !seized; ++spin) {
      relax_cpu();
      seized = !held_[common].load(std::memory_order_relaxed) && seize();
    }
    --waiters_;
    if (seized) return;
    sleep_briefly(pause);
  }
}

}  // namespace softdpa::nic
