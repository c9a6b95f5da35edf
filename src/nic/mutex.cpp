#include "nic/mutex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace softdpa::nic {

void Mutex::wait() {
  for (u32 spin = 0; spin < 100; ++spin) {
    relax_cpu();
    if (state_.load(std::memory_order_relaxed) == free && try_lock()) return;
  }
  while (state_.exchange(contended, std::memory_order_acquire) != free) {
    syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, contended, nullptr);
  }
}

void Mutex::wake() {
  syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace softdpa::nic
