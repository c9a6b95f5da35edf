#pragma once

#include "base/clock_pause.h"
#include "card/debugging.h"
#include "check/reporter.h"

namespace softdpa::debug {

/// The rest of the host process. It outlives the debugger.
struct Surroundings {
  card::Home& home;
  check::Reporter& reporter;
  check::Tally* tally;  ///< Null outside `softdpa run`.
};

/// Pauses the timers for as long as it exists: those of this process, the stall monitors of all
/// that share the card, and the run's timeout. None stays paused if we are killed.
class Standstill : Pinned {
 public:
  static constexpr std::chrono::milliseconds renewal_period{100};

  explicit Standstill(const Surroundings& surroundings);
  ~Standstill();

  /// Must be called about once in each period.
  void renew();

 private:
  void postpone_run_until(Nanoseconds time);

  const Surroundings& surroundings_;
  const ClockPause pause_;
  std::unique_ptr<card::Claim> announcement_;
  Nanoseconds postponed_until_ = HostClock().now();
};

}  // namespace softdpa::debug
