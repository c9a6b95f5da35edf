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
#include <doca_types.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_ctx;
struct doca_dpa;
struct doca_sync_event;
struct doca_sync_event_remote_net;
struct doca_task;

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

/* Events in other processes. Name the remote side as a location, start the event, and pass on a
 * descriptor, which stays the event's until that stops. Whoever has it can change the value, so
 * keep it out of logs. An export is DOCA_ERROR_NOT_SUPPORTED without its location; an import is
 * DOCA_ERROR_INVALID_VALUE for a descriptor that is damaged, or of the other kind. */

/* Across the PCI bus. The imported event has its locations already, and is started and used like
 * any other, but has no DPA handle. Its calls are DOCA_ERROR_IO_FAILED once the exporter is gone.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_publisher_location_remote_pci(struct doca_sync_event* event);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_add_subscriber_location_remote_pci(struct doca_sync_event* event);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_export_to_remote_pci(struct doca_sync_event* event,
                                                                    struct doca_dev* dev,
                                                                    const uint8_t** data,
                                                                    size_t* size);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_create_from_export(struct doca_dev* dev,
                                                                  const uint8_t* data, size_t size,
                                                                  struct doca_sync_event** event);

/* Across the network. The peer reaches the event through its RDMA connection, by tasks or from
 * device code. */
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

/* An event as a context (doca_ctx.h), for a program that must not block. doca_ctx_start starts the
 * event, unless that was done, and then doca_ctx_stop stops it. Each ..._set_conf comes before the
 * start; each ..._alloc_init is DOCA_ERROR_NO_MEMORY when `num_tasks` exist. A wait that can no
 * longer end fails with DOCA_ERROR_IO_FAILED. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_sync_event_as_ctx(struct doca_sync_event* event);

/* Reads the value into `*ret_val_ptr`. */
struct doca_sync_event_task_get;
typedef void (*doca_sync_event_task_get_completion_cb_t)(struct doca_sync_event_task_get* task,
                                                         union doca_data task_user_data,
                                                         union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_get_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_get_completion_cb_t completion_cb,
    doca_sync_event_task_get_completion_cb_t error_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_get_alloc_init(
    struct doca_sync_event* event, uint64_t* ret_val_ptr, union doca_data user_data,
    struct doca_sync_event_task_get** task);
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_get_as_doca_task(
    struct doca_sync_event_task_get* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_get_set_ret_val_ptr(
    struct doca_sync_event_task_get* task, uint64_t* ret_val_ptr);
DOCA_EXPERIMENTAL uint64_t* doca_sync_event_task_get_get_ret_val_ptr(
    const struct doca_sync_event_task_get* task);

/* Sets the value. */
struct doca_sync_event_task_notify_set;
typedef void (*doca_sync_event_task_notify_set_completion_cb_t)(
    struct doca_sync_event_task_notify_set* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_set_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_notify_set_completion_cb_t completion_cb,
    doca_sync_event_task_notify_set_completion_cb_t error_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_set_alloc_init(
    struct doca_sync_event* event, uint64_t set_val, union doca_data user_data,
    struct doca_sync_event_task_notify_set** task);
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_notify_set_as_doca_task(
    struct doca_sync_event_task_notify_set* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_notify_set_set_set_val(
    struct doca_sync_event_task_notify_set* task, uint64_t set_val);
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_notify_set_get_set_val(const struct doca_sync_event_task_notify_set* task);

/* Adds to it. `*fetched_val_ptr`, unless that is NULL, gets the value from before. */
struct doca_sync_event_task_notify_add;
typedef void (*doca_sync_event_task_notify_add_completion_cb_t)(
    struct doca_sync_event_task_notify_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_add_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_notify_add_completion_cb_t completion_cb,
    doca_sync_event_task_notify_add_completion_cb_t error_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_notify_add_alloc_init(
    struct doca_sync_event* event, uint64_t inc_val, uint64_t* fetched_val_ptr,
    union doca_data user_data, struct doca_sync_event_task_notify_add** task);
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_notify_add_as_doca_task(
    struct doca_sync_event_task_notify_add* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_notify_add_set_inc_val(
    struct doca_sync_event_task_notify_add* task, uint64_t inc_val);
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_notify_add_get_inc_val(const struct doca_sync_event_task_notify_add* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_notify_add_set_fetched_val_ptr(
    struct doca_sync_event_task_notify_add* task, uint64_t* fetched_val_ptr);
DOCA_EXPERIMENTAL uint64_t* doca_sync_event_task_notify_add_get_fetched_val_ptr(
    const struct doca_sync_event_task_notify_add* task);

/* Ends when the value, masked, is `wait_val`. */
struct doca_sync_event_task_wait_eq;
typedef void (*doca_sync_event_task_wait_eq_completion_cb_t)(
    struct doca_sync_event_task_wait_eq* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_eq_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_wait_eq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_eq_completion_cb_t error_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_eq_alloc_init(
    struct doca_sync_event* event, uint64_t wait_val, uint64_t mask, union doca_data user_data,
    struct doca_sync_event_task_wait_eq** task);
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_wait_eq_as_doca_task(
    struct doca_sync_event_task_wait_eq* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_eq_set_wait_val(
    struct doca_sync_event_task_wait_eq* task, uint64_t wait_val);
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_eq_get_wait_val(const struct doca_sync_event_task_wait_eq* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_eq_set_mask(
    struct doca_sync_event_task_wait_eq* task, uint64_t mask);
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_eq_get_mask(const struct doca_sync_event_task_wait_eq* task);

/* Ends when the value, masked, is not `wait_val`. */
struct doca_sync_event_task_wait_neq;
typedef void (*doca_sync_event_task_wait_neq_completion_cb_t)(
    struct doca_sync_event_task_wait_neq* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_neq_set_conf(
    struct doca_sync_event* event, doca_sync_event_task_wait_neq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_neq_completion_cb_t error_cb, uint32_t num_tasks);
DOCA_EXPERIMENTAL doca_error_t doca_sync_event_task_wait_neq_alloc_init(
    struct doca_sync_event* event, uint64_t wait_val, uint64_t mask, union doca_data user_data,
    struct doca_sync_event_task_wait_neq** task);
DOCA_EXPERIMENTAL struct doca_task* doca_sync_event_task_wait_neq_as_doca_task(
    struct doca_sync_event_task_wait_neq* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_neq_set_wait_val(
    struct doca_sync_event_task_wait_neq* task, uint64_t wait_val);
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_neq_get_wait_val(const struct doca_sync_event_task_wait_neq* task);
DOCA_EXPERIMENTAL void doca_sync_event_task_wait_neq_set_mask(
    struct doca_sync_event_task_wait_neq* task, uint64_t mask);
DOCA_EXPERIMENTAL uint64_t
doca_sync_event_task_wait_neq_get_mask(const struct doca_sync_event_task_wait_neq* task);

/* Every device supports all of these. */
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_create_from_export_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_export_to_remote_pci_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_is_export_to_remote_net_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_remote_net_is_create_from_export_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_remote_net_is_export_to_dpa_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_get_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_notify_set_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_notify_add_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_wait_eq_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_sync_event_cap_task_wait_neq_is_supported(const struct doca_devinfo* devinfo);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_SYNC_EVENT_H_ */
