#include "check/deadline.h"

#include <cerrno>
#include <cstdio>
#include <semaphore>

#include "base/text.h"
#include "base/thread.h"

namespace softdpa::check {

Deadline::Deadline(double seconds, Tally* tally, Reporter& reporter)
    : tally_(tally), reporter_(reporter) {
  std::optional<Nanoseconds> end = tally != nullptr ? tally->deadline() : std::nullopt;
  const Nanoseconds own_end = HostClock().now() + Nanoseconds(static_cast<i64>(seconds * 1e9));
  const bool whole_run = end && (seconds == 0 || *end <= own_end);
  if (!whole_run && seconds == 0) return;
  if (!whole_run) end = own_end;
  start_service_thread("softdpa-timeout", [=, this] {
    std::this_thread::sleep_for(*end - HostClock().now());
    expire(seconds, whole_run);
  }).detach();
}

void Deadline::on_timeout(std::function<void()> explain) {
  const std::lock_guard lock(mutex_);
  explainers_.push_back(std::move(explain));
}

void Deadline::expire(double seconds, bool whole_run) {
  // A stuck program may hold any lock, so the talking is left to a thread that we need not wait
  // for.
  std::binary_semaphore done(0);
  start_service_thread("softdpa-explain", [&] {
    explain_all();
    if (!whole_run) {
      dprintf(STDERR_FILENO, "softdpa: timeout: ending %s after %g s\n",
              printable(program_invocation_short_name).c_str(), seconds);
    }
    std::fflush(stdout);
    done.release();
  }).detach();
  std::ignore = done.try_acquire_for(time_to_explain);
  if (whole_run) {
    // The run ends us together with the script that started us, which so never takes its next step.
    tally_->mark_explained();
    std::this_thread::sleep_for(2 * time_to_explain);
  }
  _exit(timeout_status);
}

void Deadline::explain_all() {
  const std::lock_guard lock(mutex_);
  for (const std::function<void()>& explain : explainers_) explain();
  reporter_.report_repeats();
}

}  // namespace softdpa::check
