#pragma once

#include "base/clock.h"
#include "base/types.h"

namespace softdpa::roce {

inline constexpr Nanoseconds never = Nanoseconds::max();

/// The acknowledgement timeout for a QP's 5-bit code: 4.096 µs times 2 to that power, or `never`
/// for 0.
Nanoseconds ack_timeout(u8 code);

/// How long a receiver-not-ready NAK with this 5-bit code asks the sender to wait.
Nanoseconds not_ready_delay(u8 code);

struct RetryPolicy {
  static constexpr u8 for_ever = 7;  ///< For `not_ready_retries` only.

  Nanoseconds timeout = never;
  u8 retries = 7;
  u8 not_ready_retries = for_ever;
  /// Neither count runs out before the connection has made no progress for this long.
  Nanoseconds patience{0};
};

/// A requester's one timer. It runs either for an acknowledgement or through a not-ready pause.
class RetryTimer {
 public:
  void set_policy(const RetryPolicy& policy) { policy_ = policy; }

  Nanoseconds deadline() const { return deadline_; }
  bool pausing() const { return pausing_; }

  /// Something now awaits an acknowledgement.
  void start(Nanoseconds now) {
    if (deadline_ == never) restart(now);
  }
  void restart(Nanoseconds now) {
    pausing_ = false;
    deadline_ = policy_.timeout == never ? never : now + policy_.timeout;
  }
  void stop() {
    pausing_ = false;
    deadline_ = never;
  }

  /// The peer accepted something new, which restores both counts.
  void progressed() {
    timeouts_ = pauses_ = 0;
    stalled_since_ = never;
  }

  /// Each counts one retry, and returns false if there was none left.
  bool count_timeout(Nanoseconds now);
  bool pause(Nanoseconds now, u8 code);

 private:
  bool may_retry(u32& used, u32 allowed, Nanoseconds now);

  RetryPolicy policy_;
  Nanoseconds deadline_ = never;
  Nanoseconds stalled_since_ = never;
  u32 timeouts_ = 0;
  u32 pauses_ = 0;
  bool pausing_ = false;
};

}  // namespace softdpa::roce
