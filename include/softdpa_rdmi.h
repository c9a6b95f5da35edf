/* softdpa's own additions to RDMI, for the host. A card's SDK has none of them. Library: doca-rdmi.
 */
#ifndef SOFTDPA_RDMI_H_
#define SOFTDPA_RDMI_H_

#include <doca_rdmi_connection.h>
#include <doca_rdmi_poster.h>
#include <softdpa/rdmi_info.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_verbs_qp;

/* Details for doca_rdma_connect, GPI or softdpa_conn_info_unpack. They are the connection's, and
 * hold until it stops or is destroyed. */
DOCA_EXPERIMENTAL doca_error_t softdpa_rdmi_connection_export(struct doca_rdmi_connection* conn,
                                                              const void** blob, size_t* len);

/* Takes the QP from RESET to RTS, with all remote access allowed and no handshake.
 * DOCA_ERROR_CONNECTION_ABORTED: the peer's details are damaged. */
DOCA_EXPERIMENTAL doca_error_t softdpa_rdmi_connection_connect(struct doca_rdmi_connection* conn,
                                                               const void* blob, size_t len);

/* While idle. Up to 32768 requests, 128 by default; and up to 1 GiB, 4096 by default. */
DOCA_EXPERIMENTAL doca_error_t softdpa_rdmi_connection_set_sizes(struct doca_rdmi_connection* conn,
                                                                 uint32_t sq_depth,
                                                                 uint32_t slot_size);

DOCA_EXPERIMENTAL doca_error_t softdpa_rdmi_connection_get_info(struct doca_rdmi_connection* conn,
                                                                struct softdpa_rdmi_info* info);

/* With both running on the host: a QP for doca_verbs_bridge_post_send, which is borrowed until
 * either stops. DOCA_ERROR_INVALID_VALUE: their verbs contexts or PDs differ. DOCA_ERROR_IN_USE:
 * another poster drives the connection, or has left requests on it that are unfinished. */
DOCA_EXPERIMENTAL doca_error_t softdpa_rdmi_poster_get_qp(struct doca_rdmi_poster* poster,
                                                          struct doca_rdmi_connection* conn,
                                                          struct doca_verbs_qp** qp);

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPA_RDMI_H_ */
