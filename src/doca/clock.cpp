#include "doca/clock.h"

namespace softdpa::doca {
namespace {

constexpr u64 nanoseconds_per_second = 1'000'000'000;

u64 nanoseconds_of(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return (now.tv_sec * nanoseconds_per_second) + now.tv_nsec;
}

u64 host_cycles() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  u64 count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
#else
  fail(Status::not_supported, "softdpa cannot read this CPU's cycle counter");
#endif
}

doca_clock_timespec_t reading_of(u64 id, u64 ticks) {
  if (id == DOCA_CLOCK_HOST_COUNTER_CYCLES) return {.counter = ticks};
  return {.ts = {static_cast<time_t>(ticks / nanoseconds_per_second),
                 static_cast<long>(ticks % nanoseconds_per_second)}};
}

}  // namespace

u64 DeviceClock::ticks(u64 id) const {
  switch (id) {
    case DOCA_CLOCK_NIC_FREE_RUNNING:
      return card_time_.now().count();
    case DOCA_CLOCK_NIC_DPA_TIMER:
      return card_time_.now().count() / 1000 * 1000;
    case DOCA_CLOCK_NIC_REAL_TIME:
    case DOCA_CLOCK_HOST_REAL_TIME:
      return nanoseconds_of(CLOCK_REALTIME);
    case DOCA_CLOCK_HOST_MONOTONIC:
      return nanoseconds_of(CLOCK_MONOTONIC);
    case DOCA_CLOCK_HOST_MONOTONIC_RAW:
      return nanoseconds_of(CLOCK_MONOTONIC_RAW);
    case DOCA_CLOCK_HOST_COUNTER_CYCLES:
      return host_cycles();
    default:
      fail(Status::invalid_value, "{:#x} is none of DOCA_CLOCK_*", id);
  }
}

doca_clock_timespec_t DeviceClock::read(u64 id) const {
  return reading_of(id, ticks(id));
}

DeviceClock::Pair DeviceClock::read_together(u64 id, u64 card_id) const {
  if ((card_id &
       (DOCA_CLOCK_NIC_FREE_RUNNING | DOCA_CLOCK_NIC_REAL_TIME | DOCA_CLOCK_NIC_DPA_TIMER)) == 0) {
    fail(Status::invalid_value, "the second clock must be one of DOCA_CLOCK_NIC_*");
  }
  const u64 before = ticks(id);
  const u64 card = ticks(card_id);
  const u64 half = (std::max(before, ticks(id)) - before + 1) / 2;
  return {reading_of(id, before + half), reading_of(card_id, card), half};
}

}  // namespace softdpa::doca
