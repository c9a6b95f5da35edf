/* Sync events: 64-bit values that one processor updates and another waits for. Library:
 * doca-common.
 *
 * Every call returns DOCA_ERROR_INVALID_VALUE for a NULL pointer or a handle that is no longer
 * valid, and DOCA_ERROR_BAD_STATE when it comes out of order. Reading, updating and waiting are
 * safe from any thread while the event is started. */
#ifndef DOCA_SYNC_EVENT_H_
#define DOCA_SYNC_EVENT_H_

#include <doca_compat.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dpa;
struct doca_sync_event;
struct doca_sync_event_remote_net;

typedef uint64_t doca_dpa_dev_sync_event_remote_net_t;

DOCA_EXPERIMENTAL doca_error_t doca_sync_event_create(struct doca_sync_event** event);

/* Before the start, name at least one publisher, which updates the event, and one subscriber,
 * which waits for it. As on a card, nothing holds them to those roles. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_cpu(struct doca_sync_event* event, struct doca_dev* dev);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_dpa(struct doca_sync_event* event, struct doca_dpa* dpa);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_subscriber_location_cpu(struct doca_sync_event* event, struct doca_dev* dev);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_subscriber_location_dpa(struct doca_sync_event* event, struct doca_dpa* dpa);

/* The value starts at 0. */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_start(struct doca_sync_event* event);

/* Both end every wait on the event, and its device handles. */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_stop(struct doca_sync_event* event);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_destroy(struct doca_sync_event* event);

/* Succeeds if events on this device can have a DPA location. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_export_to_dpa_supported(const struct doca_devinfo* devinfo);

/* For device code. DOCA_ERROR_NOT_SUPPORTED: the event has no DPA location. */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_get_dpa_handle(struct doca_sync_event* event,
                                                              struct doca_dpa* dpa,
                                                              doca_dpa_dev_sync_event_t* handle);

DOCA_EXPERIMENTAL doca_error_t doca_sync_event_get(struct doca_sync_event* event, uint64_t* value);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_update_set(struct doca_sync_event* event,
                                                          uint64_t value);

/* Atomic. `*fetched`, unless that is NULL, gets the value from before. */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_update_add(struct doca_sync_event* event,
                                                          uint64_t value, uint64_t* fetched);

/* These wait until the event, masked, is greater than, equal to or unequal to `value`. A card
 * spins, or yields between looks; here both forms run device code or sleep.
 * DOCA_ERROR_BAD_STATE: the event was stopped, or a DPA context that uses it had a fatal error. */
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_gt(struct doca_sync_event* event,
                                                       uint64_t value, uint64_t mask);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_gt_yield(struct doca_sync_event* event,
                                                             uint64_t value, uint64_t mask);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_eq(struct doca_sync_event* event,
                                                       uint64_t value, uint64_t mask);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_eq_yield(struct doca_sync_event* event,
                                                             uint64_t value, uint64_t mask);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_neq(struct doca_sync_event* event,
                                                        uint64_t value, uint64_t mask);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_wait_neq_yield(struct doca_sync_event* event,
                                                              uint64_t value, uint64_t mask);

/* Events across the network. These only let programs link: each is DOCA_ERROR_NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_remote_net(struct doca_sync_event* event);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_export_to_remote_net(struct doca_sync_event* event,
                                                                    const uint8_t** data,
                                                                    size_t* size);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_remote_net_create_from_export(
    struct doca_dev* dev, const uint8_t* data, size_t size,
    struct doca_sync_event_remote_net** event);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_remote_net_get_dpa_handle(
    struct doca_sync_event_remote_net* event, struct doca_dpa* dpa,
    doca_dpa_dev_sync_event_remote_net_t* handle);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_remote_net_destroy(struct doca_sync_event_remote_net* event);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_SYNC_EVENT_H_ */
