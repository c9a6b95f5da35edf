/* The clocks of the host and of the card. Library: doca-common.
 *
 * The card's clocks follow the host's. The values of the constants are inferred. */
#ifndef DOCA_CLOCK_H_
#define DOCA_CLOCK_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_clock;
struct doca_dev;
struct doca_devinfo;

#define DOCA_CLOCK_NIC_FREE_RUNNING (UINT64_C(1) << 0) /* That of completions' timestamps. */
#define DOCA_CLOCK_NIC_REAL_TIME (UINT64_C(1) << 1)
#define DOCA_CLOCK_NIC_DPA_TIMER (UINT64_C(1) << 2) /* __dpa_thread_time(): whole microseconds. */
#define DOCA_CLOCK_HOST_COUNTER_CYCLES (UINT64_C(1) << 3)
#define DOCA_CLOCK_HOST_REAL_TIME (UINT64_C(1) << 4)
#define DOCA_CLOCK_HOST_MONOTONIC (UINT64_C(1) << 5)
#define DOCA_CLOCK_HOST_MONOTONIC_RAW (UINT64_C(1) << 6)

union doca_clock_timespec_t {
  struct timespec ts;
  uint64_t counter; /* Only for DOCA_CLOCK_HOST_COUNTER_CYCLES. */
};

DOCA_EXPERIMENTAL doca_error_t doca_clock_create(struct doca_dev* dev, struct doca_clock** clock);
DOCA_EXPERIMENTAL doca_error_t doca_clock_destroy(struct doca_clock* clock);

/* DOCA_ERROR_INVALID_VALUE: there is no such clock. */
DOCA_EXPERIMENTAL doca_error_t doca_clock_get_timestamp(const struct doca_clock* clock,
                                                        uint64_t clock_id,
                                                        union doca_clock_timespec_t* clock_ts);

/* Any clock and one of the card's, at one moment. `*accuracy` bounds the error, in the first's
 * unit. */
DOCA_EXPERIMENTAL doca_error_t
doca_clock_get_crosstimestamp(const struct doca_clock* clock, uint64_t prim_clock_id,
                              uint64_t nic_clock_id, union doca_clock_timespec_t* prim_clock_ts,
                              union doca_clock_timespec_t* nic_clock_ts, uint64_t* accuracy);

/* Every device has all three. */
DOCA_EXPERIMENTAL doca_error_t
doca_clock_cap_nic_free_running_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_clock_cap_nic_real_time_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_clock_cap_nic_dpa_timer_is_supported(const struct doca_devinfo* devinfo);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_CLOCK_H_ */
