/* Progress engines, which run the callbacks of contexts, and what all tasks share. Library:
 * doca-common.
 *
 * An engine, its contexts and their tasks belong to one thread at a time. */
#ifndef DOCA_PE_H_
#define DOCA_PE_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_ctx;
struct doca_pe;
struct doca_task;

/* The values are inferred. */
enum doca_task_submit_flag {
  DOCA_TASK_SUBMIT_FLAG_NONE = 0,
  /* Sets off this task and those before it. Without it, they may wait indefinitely. */
  DOCA_TASK_SUBMIT_FLAG_FLUSH = 1 << 0,
  /* Allows the callback to be put off until that of a later task. */
  DOCA_TASK_SUBMIT_FLAG_OPTIMIZE_REPORTS = 1 << 1
};

/* Here both modes look at every context, and neither needs doca_pe_clear_notification. */
enum doca_pe_event_mode {
  DOCA_PE_EVENT_MODE_PROGRESS_SELECTIVE = 0,
  DOCA_PE_EVENT_MODE_PROGRESS_ALL
};

DOCA_STABLE doca_error_t doca_pe_create(struct doca_pe** pe);

/* DOCA_ERROR_IN_USE: one of its contexts or graphs has not been destroyed. */
DOCA_STABLE doca_error_t doca_pe_destroy(struct doca_pe* pe);

/* Once for each context, while that is idle; otherwise DOCA_ERROR_BAD_STATE. */
DOCA_STABLE doca_error_t doca_pe_connect_ctx(struct doca_pe* pe, struct doca_ctx* ctx);

/* Never blocks. Runs at most one callback; returns 1 if it got anywhere, and otherwise 0. */
DOCA_STABLE uint8_t doca_pe_progress(struct doca_pe* pe);

DOCA_STABLE doca_error_t doca_pe_get_num_inflight_tasks(const struct doca_pe* pe,
                                                        size_t* num_inflight_tasks);

/* To sleep instead of polling: request a notification, wait for the descriptor to be readable,
 * clear the notification, and call doca_pe_progress until it returns 0. Work that was there before
 * the request makes the descriptor readable too. The descriptor stays the engine's. */
DOCA_STABLE doca_error_t doca_pe_get_notification_handle(const struct doca_pe* pe,
                                                         doca_notification_handle_t* handle);
DOCA_STABLE doca_error_t doca_pe_request_notification(struct doca_pe* pe);
DOCA_STABLE doca_error_t doca_pe_clear_notification(struct doca_pe* pe,
                                                    doca_notification_handle_t handle);
DOCA_EXPERIMENTAL doca_error_t doca_pe_set_event_mode(struct doca_pe* pe,
                                                      enum doca_pe_event_mode event_mode);

/* After success, the task is the library's until its callback, which may submit it again.
 * DOCA_ERROR_BAD_STATE: the context is not running, or the task is already in flight.
 * DOCA_ERROR_AGAIN: there is no room just now. doca_task_submit flushes. */
DOCA_STABLE doca_error_t doca_task_submit(struct doca_task* task);
DOCA_STABLE doca_error_t doca_task_submit_ex(struct doca_task* task, uint32_t flags);

/* Like doca_task_submit, but a task that is bound to fail is DOCA_ERROR_INVALID_VALUE at once. */
DOCA_STABLE doca_error_t doca_task_try_submit(struct doca_task* task);

/* Returns it to its context. A task in flight is left alone, with a note. */
DOCA_STABLE void doca_task_free(struct doca_task* task);

/* How it ended, or DOCA_ERROR_IN_PROGRESS while it is in flight. */
DOCA_STABLE doca_error_t doca_task_get_status(const struct doca_task* task);
DOCA_STABLE struct doca_ctx* doca_task_get_ctx(const struct doca_task* task);
DOCA_STABLE void doca_task_set_user_data(struct doca_task* task, union doca_data user_data);
DOCA_STABLE union doca_data doca_task_get_user_data(const struct doca_task* task);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_PE_H_ */
