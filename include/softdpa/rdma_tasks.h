/* The tasks of doca-rdma. Include doca_rdma.h, not this.
 *
 * Every kind has the same calls. `_set_conf` gives it callbacks and a number of tasks, while the
 * context is idle. `_allocate_init` takes one of those, or gives NO_MEMORY. The setters are for a
 * task that is not in flight, and the results for one that has succeeded.
 *
 * doca_task_submit gives BAD_STATE if the connection is not established, FULL if its queue is, and
 * INVALID_VALUE for a buffer that does not suit. A task that fails later has the status
 * DOCA_ERROR_IO_FAILED, and so has every later one on that connection. */
#ifndef SOFTDPA_RDMA_TASKS_H_
#define SOFTDPA_RDMA_TASKS_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_buf;
struct doca_devinfo;
struct doca_rdma;
struct doca_rdma_connection;
struct doca_sync_event_remote_net;
struct doca_task;

/* What completed a receive. */
enum doca_rdma_opcode {
  DOCA_RDMA_OPCODE_RECV_SEND,
  DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM,
  DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM
};

/* Sends the data of `src_buf`, a list or NULL, to a receive of the peer. */
struct doca_rdma_task_send;
typedef void (*doca_rdma_task_send_completion_cb_t)(struct doca_rdma_task_send* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);
DOCA_STABLE doca_error_t doca_rdma_cap_task_send_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t
doca_rdma_task_send_set_conf(struct doca_rdma* rdma, doca_rdma_task_send_completion_cb_t on_success,
                             doca_rdma_task_send_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_send_allocate_init(struct doca_rdma* rdma,
                                                           struct doca_rdma_connection* connection,
                                                           const struct doca_buf* src_buf,
                                                           union doca_data user_data,
                                                           struct doca_rdma_task_send** task);
DOCA_STABLE struct doca_task* doca_rdma_task_send_as_task(struct doca_rdma_task_send* task);
DOCA_STABLE void doca_rdma_task_send_set_src_buf(struct doca_rdma_task_send* task,
                                                 const struct doca_buf* src_buf);
DOCA_STABLE const struct doca_buf* doca_rdma_task_send_get_src_buf(
    const struct doca_rdma_task_send* task);
DOCA_STABLE void doca_rdma_task_send_set_rdma_connection(struct doca_rdma_task_send* task,
                                                         struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_send_get_rdma_connection(
    const struct doca_rdma_task_send* task);

/* A send that also carries 32 bits, which arrive unchanged. */
struct doca_rdma_task_send_imm;
typedef void (*doca_rdma_task_send_imm_completion_cb_t)(struct doca_rdma_task_send_imm* task,
                                                        union doca_data task_user_data,
                                                        union doca_data ctx_user_data);
DOCA_STABLE doca_error_t
doca_rdma_cap_task_send_imm_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_send_imm_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_send_imm_completion_cb_t on_success,
    doca_rdma_task_send_imm_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_send_imm_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection, const struct doca_buf* src_buf,
    doca_be32_t immediate_data, union doca_data user_data, struct doca_rdma_task_send_imm** task);
DOCA_STABLE struct doca_task* doca_rdma_task_send_imm_as_task(struct doca_rdma_task_send_imm* task);
DOCA_STABLE void doca_rdma_task_send_imm_set_src_buf(struct doca_rdma_task_send_imm* task,
                                                     const struct doca_buf* src_buf);
DOCA_STABLE const struct doca_buf* doca_rdma_task_send_imm_get_src_buf(
    const struct doca_rdma_task_send_imm* task);
DOCA_STABLE void doca_rdma_task_send_imm_set_immediate_data(struct doca_rdma_task_send_imm* task,
                                                            doca_be32_t immediate_data);
DOCA_STABLE doca_be32_t
doca_rdma_task_send_imm_get_immediate_data(const struct doca_rdma_task_send_imm* task);
DOCA_STABLE void doca_rdma_task_send_imm_set_rdma_connection(
    struct doca_rdma_task_send_imm* task, struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_send_imm_get_rdma_connection(
    const struct doca_rdma_task_send_imm* task);

/* Appends the data of `src_buf`, a local list, to the data of the remote `dst_buf`. With no data,
 * both may be NULL. */
struct doca_rdma_task_write;
typedef void (*doca_rdma_task_write_completion_cb_t)(struct doca_rdma_task_write* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);
DOCA_STABLE doca_error_t doca_rdma_cap_task_write_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_write_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_write_completion_cb_t on_success,
    doca_rdma_task_write_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_write_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_rdma_task_write** task);
DOCA_STABLE struct doca_task* doca_rdma_task_write_as_task(struct doca_rdma_task_write* task);
DOCA_STABLE void doca_rdma_task_write_set_src_buf(struct doca_rdma_task_write* task,
                                                  const struct doca_buf* src_buf);
DOCA_STABLE const struct doca_buf* doca_rdma_task_write_get_src_buf(
    const struct doca_rdma_task_write* task);
DOCA_STABLE void doca_rdma_task_write_set_dst_buf(struct doca_rdma_task_write* task,
                                                  struct doca_buf* dst_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_write_get_dst_buf(
    const struct doca_rdma_task_write* task);
DOCA_STABLE void doca_rdma_task_write_set_rdma_connection(struct doca_rdma_task_write* task,
                                                          struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_write_get_rdma_connection(
    const struct doca_rdma_task_write* task);

/* A write that also completes a receive of the peer, with 32 bits. */
struct doca_rdma_task_write_imm;
typedef void (*doca_rdma_task_write_imm_completion_cb_t)(struct doca_rdma_task_write_imm* task,
                                                         union doca_data task_user_data,
                                                         union doca_data ctx_user_data);
DOCA_STABLE doca_error_t
doca_rdma_cap_task_write_imm_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_write_imm_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_write_imm_completion_cb_t on_success,
    doca_rdma_task_write_imm_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_write_imm_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, doca_be32_t immediate_data, union doca_data user_data,
    struct doca_rdma_task_write_imm** task);
DOCA_STABLE struct doca_task* doca_rdma_task_write_imm_as_task(
    struct doca_rdma_task_write_imm* task);
DOCA_STABLE void doca_rdma_task_write_imm_set_src_buf(struct doca_rdma_task_write_imm* task,
                                                      const struct doca_buf* src_buf);
DOCA_STABLE const struct doca_buf* doca_rdma_task_write_imm_get_src_buf(
    const struct doca_rdma_task_write_imm* task);
DOCA_STABLE void doca_rdma_task_write_imm_set_dst_buf(struct doca_rdma_task_write_imm* task,
                                                      struct doca_buf* dst_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_write_imm_get_dst_buf(
    const struct doca_rdma_task_write_imm* task);
DOCA_STABLE void doca_rdma_task_write_imm_set_immediate_data(struct doca_rdma_task_write_imm* task,
                                                             doca_be32_t immediate_data);
DOCA_STABLE doca_be32_t
doca_rdma_task_write_imm_get_immediate_data(const struct doca_rdma_task_write_imm* task);
DOCA_STABLE void doca_rdma_task_write_imm_set_rdma_connection(
    struct doca_rdma_task_write_imm* task, struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_write_imm_get_rdma_connection(
    const struct doca_rdma_task_write_imm* task);

/* Appends the data of the remote `src_buf` to `dst_buf`, a local list, as far as that has room
 * (inferred). The result is the number of bytes. */
struct doca_rdma_task_read;
typedef void (*doca_rdma_task_read_completion_cb_t)(struct doca_rdma_task_read* task,
                                                    union doca_data task_user_data,
                                                    union doca_data ctx_user_data);
DOCA_STABLE doca_error_t doca_rdma_cap_task_read_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t
doca_rdma_task_read_set_conf(struct doca_rdma* rdma, doca_rdma_task_read_completion_cb_t on_success,
                             doca_rdma_task_read_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_read_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection, const struct doca_buf* src_buf,
    struct doca_buf* dst_buf, union doca_data user_data, struct doca_rdma_task_read** task);
DOCA_STABLE struct doca_task* doca_rdma_task_read_as_task(struct doca_rdma_task_read* task);
DOCA_STABLE void doca_rdma_task_read_set_src_buf(struct doca_rdma_task_read* task,
                                                 const struct doca_buf* src_buf);
DOCA_STABLE const struct doca_buf* doca_rdma_task_read_get_src_buf(
    const struct doca_rdma_task_read* task);
DOCA_STABLE void doca_rdma_task_read_set_dst_buf(struct doca_rdma_task_read* task,
                                                 struct doca_buf* dst_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_read_get_dst_buf(
    const struct doca_rdma_task_read* task);
DOCA_STABLE void doca_rdma_task_read_set_rdma_connection(struct doca_rdma_task_read* task,
                                                         struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_read_get_rdma_connection(
    const struct doca_rdma_task_read* task);
DOCA_STABLE uint32_t doca_rdma_task_read_get_result_len(const struct doca_rdma_task_read* task);

/* Replaces the first 8 bytes of the data of the remote `dst_buf`, which must be aligned, if they
 * equal `cmp_data`. Their old value is appended to the local `result_buf`. */
struct doca_rdma_task_atomic_cmp_swp;
typedef void (*doca_rdma_task_atomic_cmp_swp_completion_cb_t)(
    struct doca_rdma_task_atomic_cmp_swp* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_STABLE doca_error_t
doca_rdma_cap_task_atomic_cmp_swp_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_atomic_cmp_swp_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_atomic_cmp_swp_completion_cb_t on_success,
    doca_rdma_task_atomic_cmp_swp_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_atomic_cmp_swp_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection, struct doca_buf* dst_buf,
    struct doca_buf* result_buf, uint64_t cmp_data, uint64_t swap_data, union doca_data user_data,
    struct doca_rdma_task_atomic_cmp_swp** task);
DOCA_STABLE struct doca_task* doca_rdma_task_atomic_cmp_swp_as_task(
    struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_STABLE void doca_rdma_task_atomic_cmp_swp_set_dst_buf(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_buf* dst_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_atomic_cmp_swp_get_dst_buf(
    const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_STABLE void doca_rdma_task_atomic_cmp_swp_set_result_buf(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_buf* result_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_atomic_cmp_swp_get_result_buf(
    const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_STABLE void doca_rdma_task_atomic_cmp_swp_set_cmp_data(
    struct doca_rdma_task_atomic_cmp_swp* task, uint64_t cmp_data);
DOCA_STABLE uint64_t
doca_rdma_task_atomic_cmp_swp_get_cmp_data(const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_STABLE void doca_rdma_task_atomic_cmp_swp_set_swap_data(
    struct doca_rdma_task_atomic_cmp_swp* task, uint64_t swap_data);
DOCA_STABLE uint64_t
doca_rdma_task_atomic_cmp_swp_get_swap_data(const struct doca_rdma_task_atomic_cmp_swp* task);
DOCA_STABLE void doca_rdma_task_atomic_cmp_swp_set_rdma_connection(
    struct doca_rdma_task_atomic_cmp_swp* task, struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_atomic_cmp_swp_get_rdma_connection(
    const struct doca_rdma_task_atomic_cmp_swp* task);

/* The same, but it adds `add_data`. */
struct doca_rdma_task_atomic_fetch_add;
typedef void (*doca_rdma_task_atomic_fetch_add_completion_cb_t)(
    struct doca_rdma_task_atomic_fetch_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_STABLE doca_error_t
doca_rdma_cap_task_atomic_fetch_add_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_atomic_fetch_add_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_atomic_fetch_add_completion_cb_t on_success,
    doca_rdma_task_atomic_fetch_add_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_atomic_fetch_add_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection, struct doca_buf* dst_buf,
    struct doca_buf* result_buf, uint64_t add_data, union doca_data user_data,
    struct doca_rdma_task_atomic_fetch_add** task);
DOCA_STABLE struct doca_task* doca_rdma_task_atomic_fetch_add_as_task(
    struct doca_rdma_task_atomic_fetch_add* task);
DOCA_STABLE void doca_rdma_task_atomic_fetch_add_set_dst_buf(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_buf* dst_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_atomic_fetch_add_get_dst_buf(
    const struct doca_rdma_task_atomic_fetch_add* task);
DOCA_STABLE void doca_rdma_task_atomic_fetch_add_set_result_buf(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_buf* result_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_atomic_fetch_add_get_result_buf(
    const struct doca_rdma_task_atomic_fetch_add* task);
DOCA_STABLE void doca_rdma_task_atomic_fetch_add_set_add_data(
    struct doca_rdma_task_atomic_fetch_add* task, uint64_t add_data);
DOCA_STABLE uint64_t
doca_rdma_task_atomic_fetch_add_get_add_data(const struct doca_rdma_task_atomic_fetch_add* task);
DOCA_STABLE void doca_rdma_task_atomic_fetch_add_set_rdma_connection(
    struct doca_rdma_task_atomic_fetch_add* task, struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_atomic_fetch_add_get_rdma_connection(
    const struct doca_rdma_task_atomic_fetch_add* task);

/* Appends the 8 bytes of a remote event's value to `dst_buf`. */
struct doca_rdma_task_remote_net_sync_event_get;
typedef void (*doca_rdma_task_remote_net_sync_event_get_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_get* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_STABLE doca_error_t
doca_rdma_cap_task_remote_net_sync_event_get_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_remote_net_sync_event_get_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_remote_net_sync_event_get_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_get_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_remote_net_sync_event_get_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection,
    const struct doca_sync_event_remote_net* event, struct doca_buf* dst_buf,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_get** task);
DOCA_STABLE struct doca_task* doca_rdma_task_remote_net_sync_event_get_as_task(
    struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_get_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_get* task,
    const struct doca_sync_event_remote_net* event);
DOCA_STABLE const struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_get_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_get_set_dst_buf(
    struct doca_rdma_task_remote_net_sync_event_get* task, struct doca_buf* dst_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_remote_net_sync_event_get_get_dst_buf(
    const struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_get_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_get* task, struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_get_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_get* task);
DOCA_STABLE uint32_t doca_rdma_task_remote_net_sync_event_get_get_result_len(
    const struct doca_rdma_task_remote_net_sync_event_get* task);

/* Sets a remote event to the 8 bytes of data in `src_buf`. */
struct doca_rdma_task_remote_net_sync_event_notify_set;
typedef void (*doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_STABLE doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported(
    const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection,
    struct doca_sync_event_remote_net* event, const struct doca_buf* src_buf,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_notify_set** task);
DOCA_STABLE struct doca_task* doca_rdma_task_remote_net_sync_event_notify_set_as_task(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_notify_set_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task,
    struct doca_sync_event_remote_net* event);
DOCA_STABLE struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_notify_set_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_notify_set_set_src_buf(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task, const struct doca_buf* src_buf);
DOCA_STABLE const struct doca_buf* doca_rdma_task_remote_net_sync_event_notify_set_get_src_buf(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_notify_set_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_notify_set* task,
    struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_notify_set_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_notify_set* task);

/* Adds to a remote event atomically, and appends its old value to `result_buf`. */
struct doca_rdma_task_remote_net_sync_event_notify_add;
typedef void (*doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t)(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, union doca_data task_user_data,
    union doca_data ctx_user_data);
DOCA_STABLE doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported(
    const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_set_conf(
    struct doca_rdma* rdma,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_allocate_init(
    struct doca_rdma* rdma, struct doca_rdma_connection* connection,
    struct doca_sync_event_remote_net* event, struct doca_buf* result_buf, uint64_t add_data,
    union doca_data user_data, struct doca_rdma_task_remote_net_sync_event_notify_add** task);
DOCA_STABLE struct doca_task* doca_rdma_task_remote_net_sync_event_notify_add_as_task(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_notify_add_set_sync_event(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task,
    struct doca_sync_event_remote_net* event);
DOCA_STABLE struct doca_sync_event_remote_net*
doca_rdma_task_remote_net_sync_event_notify_add_get_sync_event(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_notify_add_set_result_buf(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, struct doca_buf* result_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_remote_net_sync_event_notify_add_get_result_buf(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_notify_add_set_add_data(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task, uint64_t add_data);
DOCA_STABLE uint64_t doca_rdma_task_remote_net_sync_event_notify_add_get_add_data(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);
DOCA_STABLE void doca_rdma_task_remote_net_sync_event_notify_add_set_rdma_connection(
    struct doca_rdma_task_remote_net_sync_event_notify_add* task,
    struct doca_rdma_connection* connection);
DOCA_STABLE const struct doca_rdma_connection*
doca_rdma_task_remote_net_sync_event_notify_add_get_rdma_connection(
    const struct doca_rdma_task_remote_net_sync_event_notify_add* task);

/* Takes the next send, or write with immediate, from any connection. A send's data is appended to
 * `dst_buf`, a list or NULL. */
struct doca_rdma_task_receive;
typedef void (*doca_rdma_task_receive_completion_cb_t)(struct doca_rdma_task_receive* task,
                                                       union doca_data task_user_data,
                                                       union doca_data ctx_user_data);
DOCA_STABLE doca_error_t
doca_rdma_cap_task_receive_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_task_receive_set_conf(
    struct doca_rdma* rdma, doca_rdma_task_receive_completion_cb_t on_success,
    doca_rdma_task_receive_completion_cb_t on_error, uint32_t num_tasks);
DOCA_STABLE doca_error_t doca_rdma_task_receive_allocate_init(struct doca_rdma* rdma,
                                                              struct doca_buf* dst_buf,
                                                              union doca_data user_data,
                                                              struct doca_rdma_task_receive** task);
DOCA_STABLE struct doca_task* doca_rdma_task_receive_as_task(struct doca_rdma_task_receive* task);
DOCA_STABLE void doca_rdma_task_receive_set_dst_buf(struct doca_rdma_task_receive* task,
                                                    struct doca_buf* dst_buf);
DOCA_STABLE struct doca_buf* doca_rdma_task_receive_get_dst_buf(
    const struct doca_rdma_task_receive* task);
DOCA_STABLE uint32_t
doca_rdma_task_receive_get_result_len(const struct doca_rdma_task_receive* task);
DOCA_STABLE enum doca_rdma_opcode doca_rdma_task_receive_get_result_opcode(
    const struct doca_rdma_task_receive* task);
DOCA_STABLE doca_be32_t
doca_rdma_task_receive_get_result_immediate_data(const struct doca_rdma_task_receive* task);
DOCA_STABLE const struct doca_rdma_connection* doca_rdma_task_receive_get_result_rdma_connection(
    const struct doca_rdma_task_receive* task);

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPA_RDMA_TASKS_H_ */
