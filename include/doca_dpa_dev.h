/*
 * DOCA DPA for device code: threads, completions, log, trace and hash tables.
 *
 * Three kinds of code run on the DPA: RPCs, launched kernels and thread kernels. These calls have
 * no error results; softdpa reports a bad handle, or a call from the wrong kind of code.
 */
#ifndef DOCA_DPA_DEV_H_
#define DOCA_DPA_DEV_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "dpaintrin.h"
#include "softdpa/dpa_dev_completion.h"
#include "softdpa/dpa_types.h"

#ifndef __always_inline
#define __always_inline __inline__ __attribute__((__always_inline__))
#endif

/* Makes a function static, whether or not `static` precedes it (inferred). */
#if defined(__DPA__) && !defined(__forceinline)
/* clang-format off */
#define __forceinline                                                \
  _Pragma("clang diagnostic push")                                   \
  _Pragma("clang diagnostic ignored \"-Wduplicate-decl-specifier\"") \
  static __inline__ __attribute__((__always_inline__, __unused__))   \
  _Pragma("clang diagnostic pop")
/* clang-format on */
#endif

/* The `flags` of the calls that post work. */
enum doca_dpa_dev_submit_flag {
  DOCA_DPA_DEV_SUBMIT_FLAG_NONE = 0,
  /* Starts this operation and all earlier ones of its queue. Until then they are held back. */
  DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH = 1,
  /* Gives no completion element, unless the operation fails. */
  DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS = 2
};

#ifdef __cplusplus
extern "C" {
#endif

/* The caller's rank in its launch or thread group, from 0. Elsewhere 0 (inferred). */
unsigned int doca_dpa_dev_thread_rank(void);

/* The size of that launch or group. Elsewhere 1 (inferred). */
unsigned int doca_dpa_dev_num_threads(void);

/* Thread kernels: the address given to doca_dpa_thread_set_local_storage, or 0. */
doca_dpa_dev_uintptr_t doca_dpa_dev_thread_get_local_storage(void);

/*
 * Thread kernels: ends this activation, and does not return. The next event starts the kernel from
 * its entry, on a fresh stack.
 */
void doca_dpa_dev_thread_reschedule(void);

/* Thread kernels: the same, but the next activation needs no event. */
void doca_dpa_dev_thread_retrigger(void);

/* Thread kernels: ends the thread for good, and does not return. */
void doca_dpa_dev_thread_finish(void);

/* Launched kernels: lets other threads run, then returns (inferred). */
void doca_dpa_dev_yield(void);

/*
 * Thread kernels with an event channel: the doca_dpa_completion_get_id of a completion context that
 * has woken the thread, once for each wake-up, oldest first. -1 if there are no more.
 */
int doca_dpa_dev_thread_get_completion_id_from_event_channel(void);

/* Activates the thread that the notification completion belongs to. It carries no data. */
void doca_dpa_dev_thread_notify(doca_dpa_dev_notification_completion_t comp_handle);

/*
 * Selects the context, from doca_dpa_get_dpa_handle, whose resources the caller uses next. Each
 * activation starts with the base context (inferred).
 */
void doca_dpa_dev_device_set(doca_dpa_dev_t dpa_handle);

/* Formats as printf does, and writes to the context's log if its level allows. Adds no newline. */
void doca_dpa_dev_log(doca_dpa_dev_log_level_t log_level, const char* format, ...);

#define DOCA_DPA_DEV_LOG_ERR(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_ERROR, __VA_ARGS__)
#define DOCA_DPA_DEV_LOG_WARN(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_WARNING, __VA_ARGS__)
#define DOCA_DPA_DEV_LOG_INFO(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_INFO, __VA_ARGS__)
#define DOCA_DPA_DEV_LOG_DBG(...) doca_dpa_dev_log(DOCA_DPA_DEV_LOG_LEVEL_DEBUG, __VA_ARGS__)

/* Records five values for the context's trace file. They may wait in a buffer until a flush. */
void doca_dpa_dev_trace(uint64_t arg1, uint64_t arg2, uint64_t arg3, uint64_t arg4, uint64_t arg5);

/* Writes out the records that wait. */
void doca_dpa_dev_trace_flush(void);

/* Stores `value` under `key`, replacing what was there (inferred). A new key needs a free entry. */
void doca_dpa_dev_hash_table_add(doca_dpa_dev_hash_table_t ht_handle, uint32_t key, uint64_t value);

/* Removes `key`. Does nothing if it is absent (inferred). */
void doca_dpa_dev_hash_table_remove(doca_dpa_dev_hash_table_t ht_handle, uint32_t key);

/* Returns 1 and sets `*value` if `key` is present, or else 0. */
int doca_dpa_dev_hash_table_find(doca_dpa_dev_hash_table_t ht_handle, uint32_t key,
                                 uint64_t* value);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DPA_DEV_H_ */
