/*
 * Sync events for device code: 64-bit counters shared with the host and with other threads. A
 * handle comes from doca_sync_event_get_dpa_handle. Any kind of device code may make these calls.
 */
#ifndef DOCA_DPA_DEV_SYNC_EVENT_H_
#define DOCA_DPA_DEV_SYNC_EVENT_H_

#include "doca_dpa_dev.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the counter into `*value`. */
void doca_dpa_dev_sync_event_get(doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t* value);

/* Sets the counter. Whoever sees the new value also sees the caller's earlier stores (inferred). */
void doca_dpa_dev_sync_event_update_set(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                        uint64_t value);

/* The same, but adds to the counter atomically. */
void doca_dpa_dev_sync_event_update_add(doca_dpa_dev_sync_event_t dpa_dev_se_handle,
                                        uint64_t value);

/* Blocks until (counter & mask) > value. */
void doca_dpa_dev_sync_event_wait_gt(doca_dpa_dev_sync_event_t dpa_dev_se_handle, uint64_t value,
                                     uint64_t mask);

/*
 * Returns at once. When counter > value, the async ops' completion context gets an element of type
 * DOCA_DPA_DEV_COMP_SEND. It flushes the queue, and later operations there wait for it (inferred).
 * A card takes only values and counters up to 254.
 */
void doca_dpa_dev_sync_event_post_wait_gt(doca_dpa_dev_async_ops_t async_ops_handle,
                                          doca_dpa_dev_sync_event_t wait_se_handle, uint64_t value);

/* The same for counter != value, with any value. */
void doca_dpa_dev_sync_event_post_wait_ne(doca_dpa_dev_async_ops_t async_ops_handle,
                                          doca_dpa_dev_sync_event_t wait_se_handle, uint64_t value);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DPA_DEV_SYNC_EVENT_H_ */
