/* What the contexts of all data-path libraries share. Library: doca-common.
 *
 * A library makes a context and gives it to these calls through its ..._as_ctx function. Configure
 * it, connect it to a progress engine (doca_pe.h), start it, submit tasks, stop it, destroy it.
 * A context belongs to one thread at a time. Every call returns DOCA_ERROR_INVALID_VALUE for a NULL
 * pointer or a handle that is no longer valid. */
#ifndef DOCA_CTX_H_
#define DOCA_CTX_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_ctx;
struct doca_devinfo;
struct doca_dpa;

enum doca_ctx_states {
  DOCA_CTX_STATE_IDLE = 0,     /* It can be configured, started or destroyed. */
  DOCA_CTX_STATE_STARTING = 1, /* It waits for a peer. */
  DOCA_CTX_STATE_RUNNING = 2,  /* Tasks can be allocated and submitted. */
  DOCA_CTX_STATE_STOPPING = 3  /* It is idle again once every task has ended and been freed. */
};

/* Runs inside doca_ctx_start, doca_ctx_stop or doca_pe_progress. It may destroy an idle context. */
typedef void (*doca_ctx_state_changed_callback_t)(const union doca_data user_data,
                                                  struct doca_ctx* ctx,
                                                  enum doca_ctx_states prev_state,
                                                  enum doca_ctx_states next_state);

/* DOCA_ERROR_IN_PROGRESS: it is starting, and doca_pe_progress will take it further.
 * DOCA_ERROR_NOT_CONNECTED: it has neither a progress engine nor a DPA data path.
 * DOCA_ERROR_BAD_STATE: it is not idle, or lacks a setting that its library requires. */
DOCA_STABLE doca_error_t doca_ctx_start(struct doca_ctx* ctx);

/* DOCA_ERROR_IN_PROGRESS: it is stopping; tasks that cannot finish end through their error
 * callback. Stopping an idle context succeeds (inferred). */
DOCA_STABLE doca_error_t doca_ctx_stop(struct doca_ctx* ctx);

/* Leaves the data path to device code. Only while idle. DOCA_ERROR_NOT_SUPPORTED: this kind of
 * context cannot run there. */
DOCA_STABLE doca_error_t doca_ctx_set_datapath_on_dpa(struct doca_ctx* ctx,
                                                      struct doca_dpa* dpa_dev);

/* In any state. The value goes to the context's callbacks. */
DOCA_STABLE doca_error_t doca_ctx_set_user_data(struct doca_ctx* ctx, union doca_data user_data);
DOCA_STABLE doca_error_t doca_ctx_get_user_data(const struct doca_ctx* ctx,
                                                union doca_data* user_data);

DOCA_STABLE doca_error_t doca_ctx_set_state_changed_cb(struct doca_ctx* ctx,
                                                       doca_ctx_state_changed_callback_t cb);
DOCA_STABLE doca_error_t doca_ctx_get_state(const struct doca_ctx* ctx,
                                            enum doca_ctx_states* state);

/* Tasks that were submitted and whose callback has not been called. */
DOCA_STABLE doca_error_t doca_ctx_get_num_inflight_tasks(const struct doca_ctx* ctx,
                                                         size_t* num_inflight_tasks);

/* Sets off the tasks that were submitted without DOCA_TASK_SUBMIT_FLAG_FLUSH. */
DOCA_STABLE void doca_ctx_flush_tasks(struct doca_ctx* ctx);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_CTX_H_ */
