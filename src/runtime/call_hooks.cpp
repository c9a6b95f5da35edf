#include "runtime/call_hooks.h"

#include <pthread.h>

#include <cerrno>
#include <cstring>

#include "base/director.h"
#include "base/faults.h"
#include "base/sdk.h"
#include "runtime/environment.h"
#include "trace/strand.h"

namespace softdpa::runtime {
namespace {

std::atomic<Director*> hooked_director;
std::atomic<CallFaults*> hooked_faults;
std::atomic<const Settings*> hooked_settings;

bool calls_are_traced() {
  return !hooked_settings.load()->trace.empty();
}

void let_device_run(bool entering) noexcept {
  Director* const director = hooked_director;
  if (director == nullptr) return;
  // The call has not asked for these steps, so they neither cancel it nor change its errno.
  const int error = errno;
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  try {
    director->on_host_call(entering);
  } catch (const std::exception& exception) {
    log().write(LogLevel::error, "a seeded step: {}", exception.what());
  }
  pthread_setcancelstate(cancellation, nullptr);
  errno = error;
}

}  // namespace

std::atomic<bool> calls_are_hooked;

// Logging takes no steps, so that a failure can be replayed with more of it.
bool enter_call(const HostCall& call) {
  if (std::strstr(call.function, "doca_log_") != nullptr) return false;
  require_in_sdk(*hooked_settings, call.function);
  let_device_run(true);
  hooked_faults.load()->on_call(call);
  if (calls_are_traced()) {
    trace::Strand::current().enter(
        {trace::Kind::host_call, call.function, reinterpret_cast<u64>(call.return_address)});
  }
  return true;
}

void leave_call() noexcept {
  if (calls_are_traced()) trace::Strand::current().leave();
  let_device_run(false);
}

void hook_calls(Director* director, CallFaults& faults, const Settings& settings) {
  if (director == nullptr && !faults.is_wanted() && !names_sdk(settings) && settings.trace.empty())
    return;
  hooked_director = director;
  hooked_faults = &faults;
  hooked_settings = &settings;
  if (director != nullptr)
    pthread_atfork(nullptr, nullptr, [] { hooked_director.load()->disown(); });
  calls_are_hooked = true;
}

void expect_host_to_sleep() {
  if (Director* const director = hooked_director) director->expect_sleep();
}

}  // namespace softdpa::runtime
