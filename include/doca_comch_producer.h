/* Comch producers: contexts (doca_ctx.h) that send data to the peer's consumers. Library:
 * doca-comch.
 *
 * A send to a consumer with no receive posted stays in flight until there is one. It fails with
 * DOCA_ERROR_IO_FAILED if either end stops first. A producer stops when its connection ends. */
#ifndef DOCA_COMCH_PRODUCER_H_
#define DOCA_COMCH_PRODUCER_H_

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

struct doca_comch_producer;
struct doca_comch_producer_task_send;

typedef void (*doca_comch_producer_task_send_completion_cb_t)(
    struct doca_comch_producer_task_send* task, union doca_data task_user_data,
    union doca_data ctx_user_data);

/* Every device supports it. The limits are 1024 producers on a connection, 16384 tasks, 1 GiB, 4
 * buffers (inferred). */
DOCA_STABLE doca_error_t doca_comch_producer_cap_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_producers(
    const struct doca_devinfo* devinfo, uint32_t* max_producers);
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_num_tasks(
    const struct doca_devinfo* devinfo, uint32_t* max_num_tasks);
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_buf_size(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_size);
DOCA_STABLE doca_error_t doca_comch_producer_cap_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);

DOCA_STABLE doca_error_t doca_comch_producer_create(struct doca_comch_connection* comch_connection,
                                                    struct doca_comch_producer** producer);
DOCA_STABLE struct doca_ctx* doca_comch_producer_as_ctx(struct doca_comch_producer* producer);
DOCA_STABLE doca_error_t doca_comch_producer_get_id(const struct doca_comch_producer* producer,
                                                    uint32_t* id);

/* DOCA_ERROR_IN_USE: it is not idle. */
DOCA_STABLE doca_error_t doca_comch_producer_destroy(struct doca_comch_producer* producer);

/* Before the start. */
DOCA_STABLE doca_error_t doca_comch_producer_task_send_set_conf(
    struct doca_comch_producer* producer,
    doca_comch_producer_task_send_completion_cb_t task_completion_cb,
    doca_comch_producer_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);

/* Either `buf` or `imm_data` may be NULL; the second is read at the submit, which is
 * DOCA_ERROR_INVALID_VALUE if the peer has no such consumer. DOCA_ERROR_NO_MEMORY: `num_send_tasks`
 * exist. */
DOCA_STABLE doca_error_t doca_comch_producer_task_send_alloc_init(
    struct doca_comch_producer* producer, const struct doca_buf* buf, uint8_t* imm_data,
    uint32_t imm_data_len, uint32_t consumer_id, struct doca_comch_producer_task_send** task);
DOCA_STABLE struct doca_task* doca_comch_producer_task_send_as_task(
    struct doca_comch_producer_task_send* task);
DOCA_STABLE void doca_comch_producer_task_send_set_buf(struct doca_comch_producer_task_send* task,
                                                       const struct doca_buf* buf);
DOCA_STABLE const struct doca_buf* doca_comch_producer_task_send_get_buf(
    const struct doca_comch_producer_task_send* task);
DOCA_STABLE void doca_comch_producer_task_send_set_consumer_id(
    struct doca_comch_producer_task_send* task, uint32_t consumer_id);
DOCA_STABLE uint32_t
doca_comch_producer_task_send_get_consumer_id(const struct doca_comch_producer_task_send* task);
DOCA_STABLE void doca_comch_producer_task_send_set_imm_data(
    struct doca_comch_producer_task_send* task, uint8_t* imm_data, uint32_t imm_data_len);
DOCA_STABLE uint8_t* doca_comch_producer_task_send_get_imm_data(
    const struct doca_comch_producer_task_send* task);
DOCA_STABLE uint32_t
doca_comch_producer_task_send_get_imm_data_len(const struct doca_comch_producer_task_send* task);

/* ---- For message queues (doca_comch_msgq.h) whose producers are on the DPA ---- */

struct doca_dpa_completion;

/* After doca_ctx_set_datapath_on_dpa: where the results of its sends go, with the producer's ID as
 * their user data (inferred). Without one they are dropped. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_dpa_completion_attach(
    struct doca_comch_producer* producer, struct doca_dpa_completion* dpa_comp);

/* How many sends of device code may be waiting: rounded up to a power of 2, and 1024 by default
 * (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_set_dev_max_num_send(
    struct doca_comch_producer* producer, uint32_t dev_num_send);
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_get_dev_max_num_send(
    const struct doca_comch_producer* producer, uint32_t* dev_num_send);

/* DOCA_ERROR_BAD_STATE unless it is running on the DPA. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_producer_get_dpa_handle(
    struct doca_comch_producer* producer, doca_dpa_dev_comch_producer_t* dpa_producer);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_COMCH_PRODUCER_H_ */
