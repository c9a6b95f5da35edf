#include "nic/mutex.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace softdpa::nic {

[[gnu::noinline]] void Mutex::wait() {
  // An earlier waiter gets a moment to go first.
  for (u32 spin = 0; spin < 20 && waiters_.load(std::memory_order_relaxed) != 0; ++spin)
    relax_cpu();
  timespec pause{0, 5'000};
  for (;;) {
    bool seized = false;
    ++waiters_;
    for (u32 spin = 0; spin < 400 && !seized; ++spin) {
      relax_cpu();
      seized = !held_.load(std::memory_order_relaxed) && seize();
    }
    --waiters_;
    if (seized) return;
    syscall(SYS_nanosleep, &pause, nullptr);  // The library's would be a cancellation point.
    pause.tv_nsec = std::min(2 * pause.tv_nsec, 500'000L);
  }
}

}  // namespace softdpa::nic
