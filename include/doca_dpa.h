/* Running code on the DPA, from the host. Library: doca-dpa.
 *
 * Every call returns DOCA_ERROR_INVALID_VALUE for a NULL pointer or a handle that is no longer
 * valid, and DOCA_ERROR_BAD_STATE, with a `lifecycle` note, when it comes out of order: a setter
 * after the start, a use before it, or anything but teardown after a fatal device error. Destroying
 * an object stops it. RPCs, launches and the memory calls are safe from several threads at once;
 * other calls on one object are not. */
#ifndef DOCA_DPA_H_
#define DOCA_DPA_H_

#include <doca_compat.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <doca_sync_event.h>
#include <softdpa/dpa_arguments.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

/* Headers that host and device code share may use the device's annotations. */
#ifndef __DPA__
#define __dpa_global__
#define __dpa_rpc__
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct doca_buf;
struct doca_dpa;
struct doca_dpa_app;
struct doca_dpa_async_ops;
struct doca_dpa_completion;
struct doca_dpa_eu_affinity;
struct doca_dpa_eu_group_affinity;
struct doca_dpa_hash_table;
struct doca_dpa_notification_completion;
struct doca_dpa_resources;
struct doca_dpa_tg;
struct doca_dpa_thread;

/* How the host declares a device function, whatever its parameters: `extern doca_dpa_func_t f;` */
typedef void doca_dpa_func_t(void);

/* ---- Capabilities and the context ---- */

/* Succeeds if the card has a DPA. A context is made on a physical function, and reaches a
 * subfunction through doca_dpa_device_extend. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_cap_is_supported(const struct doca_devinfo* devinfo);

/* The seconds that a card lets one activation run: the `watchdog` setting. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_cap_get_max_kernel_time_alive_supported(
    const struct doca_devinfo* devinfo, uint64_t* max_kernel_time_alive);

/* DOCA_ERROR_NOT_SUPPORTED: the device is no physical function. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_create(struct doca_dev* dev, struct doca_dpa** dpa);

/* Required before the start. `app` is the variable that dpacc named after --app-name. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_set_app(struct doca_dpa* dpa, struct doca_dpa_app* app);

/* Gives NULL if none is set. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_app(struct doca_dpa* dpa, struct doca_dpa_app** app);

/* `*app_name_len` is the buffer's size, and becomes the name's length. Likewise for the paths
 * below. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_app_get_name(struct doca_dpa_app* app, char* app_name,
                                                     uint32_t* app_name_len);

/* Loads a fresh copy of the program. DOCA_ERROR_DRIVER: it was built for another card or a newer
 * SDK, the device has no EU partition, or the card wants a signature that it lacks. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_start(struct doca_dpa* dpa);

/* Lets running code come to rest, then ends it and frees all device memory. DOCA_ERROR_IN_USE: a
 * thread, a completion or an extension still exists. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_stop(struct doca_dpa* dpa);

/* Stops it too, whatever threads are left. DOCA_ERROR_IN_USE: an extension or another DOCA
 * context uses it. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_destroy(struct doca_dpa* dpa);

/* Makes a started context that shares `dpa`'s program and heap, and reaches `other_dev`. Destroy
 * it before `dpa`. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_device_extend(struct doca_dpa* dpa,
                                                      struct doca_dev* other_dev,
                                                      struct doca_dpa** extended_dpa);

/* For doca_dpa_dev_device_set. Never 0. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_dpa_handle(struct doca_dpa* dpa,
                                                       doca_dpa_dev_t* handle);

/* DOCA_ERROR_BAD_STATE once device code has had a fatal error. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_peek_at_last_error(const struct doca_dpa* dpa);

/* The `kernel_threads` and `watchdog` settings. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_max_threads_per_kernel(const struct doca_dpa* dpa,
                                                                   unsigned int* value);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_kernel_max_run_time(const struct doca_dpa* dpa,
                                                                unsigned long long* value);

/* The cores, the EUs of each, and the EUs that programs may use, whose IDs start at 0. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_core_num(struct doca_dpa* dpa, unsigned int* num_cores);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_num_eus_per_core(struct doca_dpa* dpa,
                                                             unsigned int* eus_per_core);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_total_num_eus_available(struct doca_dpa* dpa,
                                                                    unsigned int* total_num_eus);

/* ---- The device's log and trace. Set these before the start. ---- */

/* The default is INFO. DOCA_ERROR_NOT_PERMITTED: the context is an extension. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_set_log_level(struct doca_dpa* dpa,
                                                      doca_dpa_dev_log_level_t log_level);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_log_level(struct doca_dpa* dpa,
                                                      doca_dpa_dev_log_level_t* log_level);

/* The default is stdout, whose path is empty. The file is emptied. DOCA_ERROR_OPERATING_SYSTEM:
 * it cannot be opened. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_log_file_set_path(struct doca_dpa* dpa,
                                                          const char* file_path);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_log_file_get_path(struct doca_dpa* dpa, char* file_path,
                                                          uint32_t* file_path_len);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_trace_file_set_path(struct doca_dpa* dpa,
                                                            const char* file_path);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_trace_file_get_path(struct doca_dpa* dpa, char* file_path,
                                                            uint32_t* file_path_len);

/* ---- Running device functions. Their arguments follow `func`, and are copied at the call. ---- */

/* Runs a __dpa_rpc__ function and waits for its result. DOCA_ERROR_DRIVER: the context had a
 * fatal error meanwhile. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_rpc(struct doca_dpa* dpa, doca_dpa_func_t* func,
                                            uint64_t* retval, ...);

/* Returns at once. Runs a __dpa_global__ function on `num_threads` threads when `wait_event` is
 * at least `wait_threshold` (0 to 254), and when all have returned, sets `comp_event` to
 * `comp_count`. Either event may be NULL. Only events order launches (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_kernel_launch_update_set(
    struct doca_dpa* dpa, struct doca_sync_event* wait_event, uint64_t wait_threshold,
    struct doca_sync_event* comp_event, uint64_t comp_count, unsigned int num_threads,
    doca_dpa_func_t* func, ...);

/* The same, but adds `comp_count`. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_kernel_launch_update_add(
    struct doca_dpa* dpa, struct doca_sync_event* wait_event, uint64_t wait_threshold,
    struct doca_sync_event* comp_event, uint64_t comp_count, unsigned int num_threads,
    doca_dpa_func_t* func, ...);

/* These three calls are also macros, which let softdpa count the arguments (the rule
 * argument-mismatch). The plain functions stay: `(doca_dpa_rpc)(...)` calls one. */
DOCA_EXPERIMENTAL doca_error_t softdpa_dpa_rpc(struct doca_dpa* dpa, doca_dpa_func_t* func,
                                               uint64_t* retval, ...);
DOCA_EXPERIMENTAL doca_error_t softdpa_dpa_kernel_launch(
    int adds, struct doca_dpa* dpa, struct doca_sync_event* wait_event, uint64_t wait_threshold,
    struct doca_sync_event* comp_event, uint64_t comp_count, unsigned int num_threads,
    doca_dpa_func_t* func, ...);
#define doca_dpa_rpc(...) softdpa_dpa_rpc(__VA_ARGS__, SOFTDPA_TRAILER)
#define doca_dpa_kernel_launch_update_set(...) \
  softdpa_dpa_kernel_launch(0, __VA_ARGS__, SOFTDPA_TRAILER)
#define doca_dpa_kernel_launch_update_add(...) \
  softdpa_dpa_kernel_launch(1, __VA_ARGS__, SOFTDPA_TRAILER)

/* ---- Device memory. Ranges are checked to the byte, and a bad one is DOCA_ERROR_INVALID_VALUE.
 * ---- */

/* Aligned to 64 bytes. A card does not zero it. DOCA_ERROR_DRIVER: the heap is full, and
 * `*dev_ptr` is 0. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_mem_alloc(struct doca_dpa* dpa, size_t size,
                                                  doca_dpa_dev_uintptr_t* dev_ptr);

/* Works after a fatal error too. Freeing 0 does nothing (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_mem_free(struct doca_dpa* dpa,
                                                 doca_dpa_dev_uintptr_t dev_ptr);

/* These return when they are done, and may be called while device code runs. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_memset(struct doca_dpa* dpa, doca_dpa_dev_uintptr_t dev_ptr,
                                               int value, size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_h2d_memcpy(struct doca_dpa* dpa,
                                                   doca_dpa_dev_uintptr_t dst_ptr,
                                                   const void* src_ptr, size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_d2h_memcpy(struct doca_dpa* dpa, void* dst_ptr,
                                                   doca_dpa_dev_uintptr_t src_ptr, size_t size);

/* The same, from or to the start of a buffer, whose data length does not change. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_h2d_buf_memcpy(struct doca_dpa* dpa,
                                                       doca_dpa_dev_uintptr_t dst_ptr,
                                                       struct doca_buf* buf, size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_d2h_buf_memcpy(struct doca_dpa* dpa, struct doca_buf* buf,
                                                       doca_dpa_dev_uintptr_t src_ptr, size_t size);

/* A table for the doca_dpa_dev_hash_table calls. Its size is rounded up to a power of 2. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_create(struct doca_dpa* dpa,
                                                          unsigned int num_entries,
                                                          struct doca_dpa_hash_table** ht);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_get_dpa_handle(
    struct doca_dpa_hash_table* ht, doca_dpa_dev_hash_table_t* handle);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_hash_table_destroy(struct doca_dpa_hash_table* ht);

/* ---- Threads. The order is create, set, start, start the completions, run. ---- */

DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_create(struct doca_dpa* dpa,
                                                      struct doca_dpa_thread** thread);

/* Required. `func` is __dpa_global__, and takes `arg` or nothing. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_func_arg(struct doca_dpa_thread* thread,
                                                            doca_dpa_func_t* func, uint64_t arg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_func_arg(struct doca_dpa_thread* thread,
                                                            doca_dpa_func_t** func, uint64_t* arg);

/* What doca_dpa_dev_thread_get_local_storage gives the thread. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_local_storage(struct doca_dpa_thread* thread,
                                                                 doca_dpa_dev_uintptr_t dev_ptr);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_local_storage(struct doca_dpa_thread* thread,
                                                                 doca_dpa_dev_uintptr_t* dev_ptr);

/* Ties the thread to an EU, or to any EU of a group. Each replaces the other, whose getter then
 * gives NULL. The ID is copied. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_affinity(
    struct doca_dpa_thread* thread, const struct doca_dpa_eu_affinity* affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_affinity(
    struct doca_dpa_thread* thread, const struct doca_dpa_eu_affinity** affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_group_affinity(
    struct doca_dpa_thread* thread, const struct doca_dpa_eu_group_affinity* affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_group_affinity(
    const struct doca_dpa_thread* thread, const struct doca_dpa_eu_group_affinity** affinity);

/* DOCA_ERROR_DRIVER: its EU or EU group does not exist. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_start(struct doca_dpa_thread* thread);

/* The number that reports call it by. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_id(struct doca_dpa_thread* thread,
                                                      uint32_t* thread_id);

/* Executes nothing itself: it lets events activate the thread, those since its start included. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_run(struct doca_dpa_thread* thread);

/* Both let a running activation come to rest, for at most the watchdog time from its start. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_stop(struct doca_dpa_thread* thread);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_destroy(struct doca_dpa_thread* thread);

/* A group gives its threads their rank and size. Set every rank before its thread starts, and
 * start the group after them all. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_create(struct doca_dpa* dpa,
                                                            unsigned int num_threads,
                                                            struct doca_dpa_tg** tg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_set_thread(struct doca_dpa_tg* tg,
                                                                struct doca_dpa_thread* thread,
                                                                unsigned int rank);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_get_num_threads(struct doca_dpa_tg* tg,
                                                                     unsigned int* num_threads);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_start(struct doca_dpa_tg* tg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_stop(struct doca_dpa_tg* tg);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_group_destroy(struct doca_dpa_tg* tg);

/* Lets device code activate `thread`, with doca_dpa_dev_thread_notify. Start it after the
 * thread. Its handle lasts until it stops. */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_create(struct doca_dpa* dpa, struct doca_dpa_thread* thread,
                                        struct doca_dpa_notification_completion** notify_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_notification_completion_get_thread(
    struct doca_dpa_notification_completion* notify_comp, struct doca_dpa_thread** thread);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_start(struct doca_dpa_notification_completion* notify_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_notification_completion_get_dpa_handle(
    struct doca_dpa_notification_completion* notify_comp,
    doca_dpa_dev_notification_completion_t* handle);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_stop(struct doca_dpa_notification_completion* notify_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_notification_completion_destroy(struct doca_dpa_notification_completion* notify_comp);

/* ---- Affinities. The parameters of get and clear are inferred. ---- */

/* Names one EU. A thread that is given a cleared one runs anywhere. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_create(struct doca_dpa* dpa,
                                                           struct doca_dpa_eu_affinity** affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_set(struct doca_dpa_eu_affinity* affinity,
                                                        unsigned int eu_id);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_get(struct doca_dpa_eu_affinity* affinity,
                                                        unsigned int* eu_id);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_clear(struct doca_dpa_eu_affinity* affinity);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_affinity_destroy(struct doca_dpa_eu_affinity* affinity);

/* Names one EU group, of those in the `eu_groups` setting. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_eu_group_affinity_create(
    struct doca_dpa* dpa, struct doca_dpa_eu_group_affinity** affinity);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_eu_group_affinity_set(struct doca_dpa_eu_group_affinity* affinity, uint32_t group_id);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_eu_group_affinity_get(struct doca_dpa_eu_group_affinity* affinity, uint32_t* group_id);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_eu_group_affinity_clear(struct doca_dpa_eu_group_affinity* affinity);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_eu_group_affinity_destroy(struct doca_dpa_eu_group_affinity* affinity);

/* The EUs and EU groups that a resources file gives to the application `key` (signature
 * inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_resources_create(const char* key, const void* buffer,
                                                         size_t size,
                                                         struct doca_dpa_resources** resources);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_resources_get_num_eus(const struct doca_dpa_resources* resources, uint32_t* num_eus);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_resources_get_num_eu_groups(
    const struct doca_dpa_resources* resources, uint32_t* num_eu_groups);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_resources_destroy(struct doca_dpa_resources* resources);

/* `capacity` must be at least the count. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_resources_get_eus(
    const struct doca_dpa_resources* resources, uint32_t capacity, uint32_t* eus);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_resources_get_eu_groups(
    const struct doca_dpa_resources* resources, uint32_t capacity, uint32_t* eu_groups);

/* Before the start. A thread whose affinity lies outside these then fails to start. They must
 * outlive the context. */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_set_validation_resources(struct doca_dpa* dpa, struct doca_dpa_resources* resources);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_get_validation_resources(
    const struct doca_dpa* dpa, const struct doca_dpa_resources** resources);

/* ---- Completion contexts. The order is create, set the thread, start, attach queues. ---- */

/* Holds `queue_size` elements that have not been acked, rounded up to a power of 2. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_create(struct doca_dpa* dpa,
                                                          unsigned int queue_size,
                                                          struct doca_dpa_completion** dpa_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_completion_get_queue_size(struct doca_dpa_completion* dpa_comp, unsigned int* size);

/* The thread that its elements wake. Without one it can only be polled, and the getter gives NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_set_thread(struct doca_dpa_completion* dpa_comp,
                                                              struct doca_dpa_thread* thread);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_get_thread(struct doca_dpa_completion* dpa_comp,
                                                              struct doca_dpa_thread** thread);

/* It starts empty and armed. DOCA_ERROR_BAD_STATE: its thread is not started, or the thread's event
 * channel is full. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_start(struct doca_dpa_completion* dpa_comp);

/* These need it started. The ID is what the thread's event channel reports. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_get_dpa_handle(
    struct doca_dpa_completion* dpa_comp, doca_dpa_dev_completion_t* handle);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_completion_get_id(const struct doca_dpa_completion* dpa_comp, uint32_t* id);

/* DOCA_ERROR_IN_USE: a queue pair, or a context or async ops that run, still have it (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_stop(struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_completion_destroy(struct doca_dpa_completion* dpa_comp);

/* softdpa only: how many elements a started completion context has been given, and how many of them
 * device code has read and acked. The three are of one moment. Any pointer may be NULL. Works after
 * a fatal error too. */
DOCA_EXPERIMENTAL doca_error_t
softdpa_dpa_completion_get_counts(const struct doca_dpa_completion* dpa_comp,
                                  uint64_t* num_produced, uint64_t* num_read, uint64_t* num_acked);

/* ---- Event channels: they tell a thread which of its completion contexts woke it. ---- */

DOCA_EXPERIMENTAL doca_error_t
doca_dpa_cap_event_channel_is_supported(const struct doca_devinfo* devinfo);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_cap_get_max_num_event_channels(const struct doca_devinfo* devinfo, uint32_t* max_num);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_cap_get_max_num_completions_per_event_channel(
    const struct doca_devinfo* devinfo, uint32_t* max_num);

/* Before the thread's start. Such a thread can have no notification completion.
 * DOCA_ERROR_NOT_PERMITTED: it belongs to an extension. */
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_thread_set_event_channel_enabled(struct doca_dpa_thread* thread, uint8_t enabled);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_thread_get_event_channel_enabled(const struct doca_dpa_thread* thread, uint8_t* enabled);

/* How many completion contexts it may have: a power of 2. The channel must be enabled. Left at 0,
 * the capability's maximum applies (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_set_max_num_completions_per_event_channel(
    struct doca_dpa_thread* thread, uint32_t max_num);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_thread_get_max_num_completions_per_event_channel(
    const struct doca_dpa_thread* thread, uint32_t* max_num);

/* ---- Async ops: a queue for device code's copies and posted waits. ---- */

/* The size is rounded up to a power of 2. Its elements carry the low 32 bits of `user_data`. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_create(struct doca_dpa* dpa,
                                                         unsigned int queue_size,
                                                         uint64_t user_data,
                                                         struct doca_dpa_async_ops** async_ops);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_async_ops_get_queue_size(struct doca_dpa_async_ops* async_ops, unsigned int* queue_size);
DOCA_EXPERIMENTAL doca_error_t
doca_dpa_async_ops_get_user_data(struct doca_dpa_async_ops* async_ops, uint64_t* user_data);

/* Required before the start, by when the completion context must be started too. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_attach(struct doca_dpa_async_ops* async_ops,
                                                         struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_start(struct doca_dpa_async_ops* async_ops);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_get_dpa_handle(
    struct doca_dpa_async_ops* async_ops, doca_dpa_dev_async_ops_t* handle);

/* Both drop the operations that are left. */
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_stop(struct doca_dpa_async_ops* async_ops);
DOCA_EXPERIMENTAL doca_error_t doca_dpa_async_ops_destroy(struct doca_dpa_async_ops* async_ops);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DPA_H_ */
