#include "check/deadline.h"

#include <cerrno>
#include <cstdio>
#include <semaphore>
#include <utility>

#include "base/clock_pause.h"
#include "base/text.h"
#include "base/thread.h"

namespace softdpa::check {

Deadline::Deadline(double seconds, Tally* tally, Reporter& reporter)
    : seconds_(seconds), tally_(tally), reporter_(reporter) {
  if (tally != nullptr) end_ = tally->deadline();
  const Nanoseconds own_end = HostClock().now() + Nanoseconds(static_cast<i64>(seconds * 1e9));
  whole_run_ = end_ && (seconds == 0 || *end_ <= own_end);
  if (!whole_run_ && seconds != 0) end_ = own_end;
  start();
}

void Deadline::explain_with(Monitor& monitor) {
  monitor_ = &monitor;
  start();
}

Nanoseconds Deadline::time_left() const {
  return whole_run_ ? *tally_->deadline() - HostClock().now() : *end_ - running_time();
}

void Deadline::start() {
  if (!end_ || std::exchange(process_, getpid()) == getpid()) return;
  start_service_thread("softdpa-timeout", [this] {
    std::this_thread::sleep_for(time_left());
    while (time_left() > Nanoseconds(0)) std::this_thread::sleep_for(Tally::deadline_recheck);
    expire();
  }).detach();
}

void Deadline::expire() {
  // A stuck program may hold any lock, so the talking is left to a thread that we need not wait
  // for.
  std::binary_semaphore done(0);
  start_service_thread("softdpa-explain", [&] {
    if (Monitor* const monitor = monitor_) monitor->explain_timeout(whole_run_);
    reporter_.report_repeats();
    if (!whole_run_) {
      dprintf(STDERR_FILENO, "softdpa: timeout: ending %s after %g s\n",
              printable(program_invocation_short_name).c_str(), seconds_);
    }
    std::fflush(stdout);
    done.release();
  }).detach();
  std::ignore = done.try_acquire_for(time_to_explain);
  if (whole_run_) {
    // The run ends us together with the script that started us, which so never takes its next step.
    tally_->mark_explained();
    std::this_thread::sleep_for(2 * time_to_explain);
  }
  _exit(timeout_status);
}

}  // namespace softdpa::check
