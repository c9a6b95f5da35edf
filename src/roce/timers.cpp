#include "roce/timers.h"

#include <algorithm>

namespace softdpa::roce {

Nanoseconds ack_timeout(u8 code) {
  return code == 0 ? never : Nanoseconds(i64{4096} << (code & 31));
}

Nanoseconds not_ready_delay(u8 code) {
  // In steps of 10 µs the table runs 1, 2, 3, 4, 6, 8, 12 and so on, and code 0 comes last.
  const u32 step = (code & 31) == 0 ? 32 : code & 31;
  const i64 tens = step == 1 ? 1 : i64{2 + step % 2} << (step / 2 - 1);
  return std::chrono::microseconds(10 * tens);
}

bool RetryTimer::may_retry(u32& used, u32 allowed, Nanoseconds now) {
  stalled_since_ = std::min(stalled_since_, now);
  if (used >= allowed) return now - stalled_since_ < policy_.patience;
  ++used;
  return true;
}

bool RetryTimer::count_timeout(Nanoseconds now) {
  restart(now);
  return may_retry(timeouts_, policy_.retries, now);
}

bool RetryTimer::pause(Nanoseconds now, u8 code) {
  timeouts_ = 0;  // The peer is there.
  pausing_ = true;
  deadline_ = now + not_ready_delay(code);
  return policy_.not_ready_retries == RetryPolicy::for_ever ||
         may_retry(pauses_, policy_.not_ready_retries, now);
}

}  // namespace softdpa::roce
