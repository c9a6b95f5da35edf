/* Comch consumers: contexts (doca_ctx.h) that take the data of the peer's producers straight into
 * the program's buffers. Library: doca-comch.
 *
 * Starting one is DOCA_ERROR_IN_PROGRESS, and tells the peer its ID. It stops by itself when its
 * connection ends. Receives are filled in the order of their submission. */
#ifndef DOCA_COMCH_CONSUMER_H_
#define DOCA_COMCH_CONSUMER_H_

#include <doca_buf.h>
#include <doca_comch.h>
#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_comch_consumer;
struct doca_comch_consumer_task_post_recv;
struct doca_mmap;

typedef void (*doca_comch_consumer_task_post_recv_completion_cb_t)(
    struct doca_comch_consumer_task_post_recv* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/* Every device supports it. The limits are 1024 consumers on a connection, 16384 tasks, 1 GiB, 4
 * buffers and 32 bytes (inferred).
 */
DOCA_STABLE doca_error_t doca_comch_consumer_cap_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_consumers(
    const struct doca_devinfo* devinfo, uint32_t* max_consumers);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_num_tasks(
    const struct doca_devinfo* devinfo, uint32_t* max_num_tasks);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_size);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);
DOCA_STABLE doca_error_t doca_comch_consumer_cap_get_max_imm_data_len(
    const struct doca_devinfo* devinfo, uint32_t* max_imm_data_len);

/* `buf_mmap` is the started map that its buffers will be in. */
DOCA_STABLE doca_error_t doca_comch_consumer_create(struct doca_comch_connection* comch_connection,
                                                    struct doca_mmap* buf_mmap,
                                                    struct doca_comch_consumer** consumer);
DOCA_STABLE struct doca_ctx* doca_comch_consumer_as_ctx(struct doca_comch_consumer* consumer);
DOCA_STABLE doca_error_t doca_comch_consumer_get_id(const struct doca_comch_consumer* consumer,
                                                    uint32_t* id);

/* DOCA_ERROR_IN_USE: it is not idle. */
DOCA_STABLE doca_error_t doca_comch_consumer_destroy(struct doca_comch_consumer* consumer);

/* Before the start. On a connection, a consumer takes 32 bytes whatever this is. */
DOCA_STABLE doca_error_t doca_comch_consumer_set_imm_data_len(struct doca_comch_consumer* consumer,
                                                              uint32_t imm_data_len);
DOCA_STABLE doca_error_t doca_comch_consumer_get_imm_data_len(
    const struct doca_comch_consumer* consumer, uint32_t* imm_data_len);

/* Before the start. */
DOCA_STABLE doca_error_t doca_comch_consumer_task_post_recv_set_conf(
    struct doca_comch_consumer* consumer,
    doca_comch_consumer_task_post_recv_completion_cb_t task_completion_cb,
    doca_comch_consumer_task_post_recv_completion_cb_t task_error_cb, uint32_t num_post_recv_tasks);

/* A message is appended to the data of `buf`, which is NULL for immediate data alone. One that does
 * not fit fails at both ends. DOCA_ERROR_NO_MEMORY: `num_post_recv_tasks` exist. */
DOCA_STABLE doca_error_t doca_comch_consumer_task_post_recv_alloc_init(
    struct doca_comch_consumer* consumer, struct doca_buf* buf,
    struct doca_comch_consumer_task_post_recv** task);
DOCA_STABLE struct doca_task* doca_comch_consumer_task_post_recv_as_task(
    struct doca_comch_consumer_task_post_recv* task);
DOCA_STABLE void doca_comch_consumer_task_post_recv_set_buf(
    struct doca_comch_consumer_task_post_recv* task, struct doca_buf* buf);
DOCA_STABLE struct doca_buf* doca_comch_consumer_task_post_recv_get_buf(
    const struct doca_comch_consumer_task_post_recv* task);

/* What came with the message, until the task is submitted again. */
DOCA_STABLE uint32_t doca_comch_consumer_task_post_recv_get_producer_id(
    const struct doca_comch_consumer_task_post_recv* task);
DOCA_STABLE const uint8_t* doca_comch_consumer_task_post_recv_get_imm_data(
    const struct doca_comch_consumer_task_post_recv* task);
DOCA_STABLE uint32_t doca_comch_consumer_task_post_recv_get_imm_data_len(
    const struct doca_comch_consumer_task_post_recv* task);

/* ---- For message queues (doca_comch_msgq.h) whose consumers are on the DPA ---- */

struct doca_comch_consumer_completion;
struct doca_dpa_thread;

/* A consumer completion holds the messages of consumers on the DPA, and wakes a thread. Set it up
 * before its start. */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_create(struct doca_comch_consumer_completion** consumer_comp);

/* Required. The thread must be started before the consumer completion is. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_dpa_thread(
    struct doca_comch_consumer_completion* consumer_comp, struct doca_dpa_thread* dpa_thread);

/* Messages that are not acked, and consumers: rounded up to a power of 2, and 1024 by default
 * (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_max_num_recv(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t max_num_recv);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_max_num_recv(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_recv);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_max_num_consumers(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t max_num_consumers);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_max_num_consumers(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_consumers);

/* The longest message: at most 32 bytes, the default. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_set_imm_data_len(
    struct doca_comch_consumer_completion* consumer_comp, uint32_t imm_data_len);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_imm_data_len(
    const struct doca_comch_consumer_completion* consumer_comp, uint32_t* imm_data_len);

/* It starts empty and armed. Its handle lasts until it stops. */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_start(struct doca_comch_consumer_completion* consumer_comp);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_completion_get_dpa_handle(
    struct doca_comch_consumer_completion* consumer_comp,
    doca_dpa_dev_comch_consumer_completion_t* dpa_consumer_comp);

/* DOCA_ERROR_IN_USE: a running consumer has it. */
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_stop(struct doca_comch_consumer_completion* consumer_comp);
DOCA_EXPERIMENTAL doca_error_t
doca_comch_consumer_completion_destroy(struct doca_comch_consumer_completion* consumer_comp);

/* Required after doca_ctx_set_datapath_on_dpa, with a started consumer completion. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_set_completion(
    struct doca_comch_consumer* consumer, struct doca_comch_consumer_completion* consumer_comp,
    uint32_t user_data);

/* How many receives device code may have posted: rounded up to a power of 2, and 1024 by default
 * (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_set_dev_max_num_recv(
    struct doca_comch_consumer* consumer, uint32_t dev_num_recv);
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_get_dev_max_num_recv(
    const struct doca_comch_consumer* consumer, uint32_t* dev_num_recv);

/* DOCA_ERROR_BAD_STATE unless it is running on the DPA. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_consumer_get_dpa_handle(
    struct doca_comch_consumer* consumer, doca_dpa_dev_comch_consumer_t* dpa_consumer);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_COMCH_CONSUMER_H_ */
