/* RDMA contexts. Library: doca-rdma.
 *
 * Not implemented: as in doca_ctx.h, each call returns DOCA_ERROR_NOT_SUPPORTED, or NULL. */
#ifndef DOCA_RDMA_H_
#define DOCA_RDMA_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_dpa_completion;
struct doca_rdma;
struct doca_rdma_connection;

/* What device code calls an RDMA context. */
typedef uint64_t doca_dpa_dev_rdma_t;

DOCA_STABLE doca_error_t doca_rdma_cap_task_send_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_rdma_create(struct doca_dev* dev, struct doca_rdma** rdma);
DOCA_STABLE doca_error_t doca_rdma_destroy(struct doca_rdma* rdma);
DOCA_STABLE struct doca_ctx* doca_rdma_as_ctx(struct doca_rdma* rdma);
DOCA_STABLE doca_error_t doca_rdma_set_permissions(struct doca_rdma* rdma, uint32_t permissions);
DOCA_STABLE doca_error_t doca_rdma_set_grh_enabled(struct doca_rdma* rdma, uint8_t grh_enabled);
DOCA_STABLE doca_error_t doca_rdma_set_gid_index(struct doca_rdma* rdma, uint32_t gid_index);
DOCA_STABLE doca_error_t doca_rdma_set_recv_queue_size(struct doca_rdma* rdma,
                                                       uint32_t recv_queue_size);
DOCA_STABLE doca_error_t doca_rdma_set_max_num_connections(struct doca_rdma* rdma,
                                                           uint16_t max_num_connections);
DOCA_STABLE doca_error_t doca_rdma_task_receive_set_dst_buf_list_len(struct doca_rdma* rdma,
                                                                     uint32_t buf_list_len);
DOCA_STABLE doca_error_t doca_rdma_dpa_completion_attach(struct doca_rdma* rdma,
                                                         struct doca_dpa_completion* dpa_comp);
DOCA_STABLE doca_error_t doca_rdma_get_dpa_handle(struct doca_rdma* rdma,
                                                  doca_dpa_dev_rdma_t* dpa_rdma);
DOCA_STABLE doca_error_t doca_rdma_export(struct doca_rdma* rdma,
                                          const void** local_rdma_conn_details,
                                          size_t* local_rdma_conn_details_size,
                                          struct doca_rdma_connection** rdma_connection);
DOCA_STABLE doca_error_t doca_rdma_connection_get_id(
    const struct doca_rdma_connection* rdma_connection, uint32_t* connection_id);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_RDMA_H_ */
