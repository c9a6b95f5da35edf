#include "base/thread.h"

#include <pthread.h>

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
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

}  // namespace softdpa
