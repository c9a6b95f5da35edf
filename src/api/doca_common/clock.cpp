#include <doca_clock.h>

#include "doca/clock.h"
#include "runtime/doca_guard.h"
#include "runtime/environment.h"

using namespace softdpa;

doca_error_t doca_clock_create(doca_dev* dev, doca_clock** clock) {
  return guarded([&] {
    auto& created = required(clock);
    created = new doca::DeviceClock(live(dev), runtime::environment().clock);
  });
}

doca_error_t doca_clock_destroy(doca_clock* clock) {
  return guarded([&] { delete &live(clock); });
}

doca_error_t doca_clock_get_timestamp(const doca_clock* clock, uint64_t clock_id,
                                      doca_clock_timespec_t* clock_ts) {
  return guarded([&] { required(clock_ts) = live(clock).read(clock_id); });
}

doca_error_t doca_clock_get_crosstimestamp(const doca_clock* clock, uint64_t prim_clock_id,
                                           uint64_t nic_clock_id,
                                           doca_clock_timespec_t* prim_clock_ts,
                                           doca_clock_timespec_t* nic_clock_ts,
                                           uint64_t* accuracy) {
  return guarded([&] {
    const auto pair = live(clock).read_together(prim_clock_id, nic_clock_id);
    required(prim_clock_ts) = pair.first;
    required(nic_clock_ts) = pair.second;
    required(accuracy) = pair.accuracy;
  });
}

doca_error_t doca_clock_cap_nic_free_running_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_clock_cap_nic_real_time_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_clock_cap_nic_dpa_timer_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo).card().require_dpa(); });
}
