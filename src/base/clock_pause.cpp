#include "base/clock_pause.h"

#include <pthread.h>

#include <atomic>
#include <mutex>

namespace softdpa {
namespace {

/// In nanoseconds: the sum of the pauses or, during one, minus the time at which the clock stands.
std::atomic<i64> pause_state = 0;
std::mutex pause_mutex;
int pause_count = 0;

void end_pause() {
  pause_state = (HostClock().now() - running_time()).count();
  pause_count = 0;
}

void end_pause_in_child() {
  new (&pause_mutex) std::mutex;  // Another thread may have held it.
  end_pause();
}

}  // namespace

ClockPause::ClockPause() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, end_pause_in_child);
  const std::lock_guard lock(pause_mutex);
  if (pause_count++ == 0) pause_state = -running_time().count();
}

ClockPause::~ClockPause() {
  const std::lock_guard lock(pause_mutex);
  if (--pause_count == 0) end_pause();
}

bool ClockPause::is_on() {
  return pause_state < 0;
}

Nanoseconds running_time() {
  const Nanoseconds now = HostClock().now();
  const i64 state = pause_state.load(std::memory_order_relaxed);
  return state < 0 ? Nanoseconds(-state) : now - Nanoseconds(state);
}

}  // namespace softdpa
