#include "runtime/monitor.h"

#include <pthread.h>

#include "base/status.h"
#include "base/watch.h"
#include "check/deadline.h"
#include "runtime/card.h"
#include "runtime/debugger.h"
#include "runtime/environment.h"
#include "runtime/watching.h"

namespace softdpa::runtime {
namespace {

/// One for each process: a lock that was held across a fork is left behind with the parent's.
struct MonitorSlot {
  MonitorSlot* inherited = nullptr;  ///< Only so that it is not taken for a leak.
  std::once_flag made;
  std::atomic<check::Monitor*> monitor = nullptr;
};

MonitorSlot first_monitor_slot;
MonitorSlot* monitor_slot = &first_monitor_slot;

void disown_monitor() {
  if (check::Monitor* const parents = monitor_slot->monitor) parents->disown();
  monitor_slot = new MonitorSlot{monitor_slot};
}

std::string run_errand(std::string_view text) {
  if (std::optional<std::string> answer = run_debug_errand(text)) return *answer;
  return run_watch_errand(text);
}

void start_monitor() {
  try {
    monitor();
  } catch (const std::exception& error) {
    log().write(LogLevel::warning, "stalls will not be found: {}", error.what());
  }
}

[[gnu::constructor]] void start_monitor_at_first_watch() {
  pthread_atfork(nullptr, nullptr, disown_monitor);
  Watch::on_first(start_monitor);
}

}  // namespace

check::Monitor& monitor() {
  std::call_once(monitor_slot->made, [] {
    auto* const made =
        new check::Monitor(environment().settings, reporter(), home(), run_address(), run_errand);
    monitor_slot->monitor = made;
    deadline().explain_with(*made);
  });
  return *monitor_slot->monitor;
}

}  // namespace softdpa::runtime
