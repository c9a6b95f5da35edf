#include "base/thread.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/types.h"

namespace softdpa {
namespace {

/// A new thread inherits its creator's mask, so it is never open to a signal, even briefly.
class AsynchronousSignalsBlocked : Pinned {
 public:
  AsynchronousSignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous_);
  }
  ~AsynchronousSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

std::thread start_service_thread(const char* name, std::function<void()> body) {
  const AsynchronousSignalsBlocked blocked;
  sem_t started;
  sem_init(&started, 0, 0);
  std::thread thread([name, &started, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    sem_post(&started);
    body();
  });
  // A thread allocates as it starts, and ASan's allocator does not survive a fork at that moment.
  // This is no cancellation point, since the new thread points into our frame.
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  TEMP_FAILURE_RETRY(sem_wait(&started));
  pthread_setcancelstate(cancellation, nullptr);
  sem_destroy(&started);
  return thread;
}

size_t usable_cpus() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
    return std::max(1U, std::thread::hardware_concurrency());
  return CPU_COUNT(&cpus);
}

}  // namespace softdpa
