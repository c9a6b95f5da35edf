/* An RDMI connection: one reliable queue pair, and a window of host memory for what it receives.
 * Library: doca-rdmi.
 *
 * NVIDIA publishes these functions' names and most argument orders, but no types. The types are
 * inferred, and so are the whole argument lists that are marked.
 *
 * A connection is a context that is idle or running, and needs no progress engine. A call in the
 * wrong state gives DOCA_ERROR_BAD_STATE; a NULL or a size of 0 gives DOCA_ERROR_INVALID_VALUE. A
 * stop drops what is outstanding, resets the queue pair and ends the DPA handle. Settings stay. */
#ifndef DOCA_RDMI_CONNECTION_H_
#define DOCA_RDMI_CONNECTION_H_

#include <doca_compat.h>
#include <doca_ctx.h>
#include <doca_error.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev_rep;
struct doca_dpa_completion;
struct doca_rdmi_connection;
struct doca_verbs_context;
struct doca_verbs_cq;
struct doca_verbs_pd;

/* Reserves a QP number. `rep` may be NULL; otherwise it must stay open. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_create(struct doca_verbs_context* verbs_ctx,
                                                           struct doca_dev_rep* rep,
                                                           struct doca_rdmi_connection** conn);
/* While idle. The window's memory stays the caller's. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_destroy(struct doca_rdmi_connection* conn);
DOCA_EXPERIMENTAL struct doca_ctx* doca_rdmi_connection_as_ctx(struct doca_rdmi_connection* conn);

/* While idle. Without it, each start takes the verbs context's oldest PD, or else a hidden one. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_set_pd(struct doca_rdmi_connection* conn,
                                                           struct doca_verbs_pd* pd);

/* While idle. The window is cut into N slots, of 4096 bytes by default. Receive k uses slot k % N,
 * once k - N has been acked. Until then its sender is told to try again. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_init_receive(struct doca_rdmi_connection* conn,
                                                                 void* buf, size_t size);

/* While idle: where receives complete. A start needs exactly one of the two, and a second attach
 * gives DOCA_ERROR_BAD_STATE. Kernels see only the first kind, and the host only the second. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_dpa_completion_attach(
    struct doca_rdmi_connection* conn, struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_cq_attach(struct doca_rdmi_connection* conn,
                                                              struct doca_verbs_cq* cq);

/* While idle: runs an mlx5 command on the queue pair. `op_type` is its opcode: CREATE_QP,
 * RST2INIT_QP, INIT2RTR_QP, RTR2RTS_QP, 2ERR_QP, 2RST_QP or QUERY_QP. One that is rejected changes
 * nothing, but this call still succeeds: the status is in the command's reply. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_set_input(struct doca_rdmi_connection* conn,
                                                              uint32_t op_type, const void* in_buf,
                                                              size_t size);

/* These write replies (argument lists inferred): 16 bytes for the last CREATE_QP, with the QP
 * number; 16 for the last other command; and 272 with the QP's context as it is now. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_set_qp_create_out(
    struct doca_rdmi_connection* conn, void* out_buf, size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_set_qp_modify_out(
    struct doca_rdmi_connection* conn, void* out_buf, size_t size);
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_set_qp_query_out(
    struct doca_rdmi_connection* conn, void* out_buf, size_t size);

/* While running on the DPA. Each start gives another, which serves one kernel. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_get_dpa_handle(
    struct doca_rdmi_connection* conn, doca_dpa_dev_rdmi_connection_t* dpa_handle);

/* While running (argument list inferred): the window's key, its address and its size, or zeros. The
 * key serves as an lkey and as a doca_dpa_dev_mmap_t. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_get_app_rq_info(
    struct doca_rdmi_connection* conn, uint32_t* mkey, uint64_t* offset, size_t* size);

/* While running, from any thread: frees the oldest slots. DOCA_ERROR_INVALID_VALUE: fewer are full.
 */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_connection_recv_ack(struct doca_rdmi_connection* conn,
                                                             uint32_t num_acked);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_RDMI_CONNECTION_H_ */
