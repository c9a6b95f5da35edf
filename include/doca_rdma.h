/* RDMA contexts and their connections. Library: doca-rdma. The tasks are in softdpa/rdma_tasks.h,
 * which this includes.
 *
 * A NULL or destroyed argument gives DOCA_ERROR_INVALID_VALUE. A context is not thread-safe. The
 * values of the enumerations, and the defaults, are inferred. */
#ifndef DOCA_RDMA_H_
#define DOCA_RDMA_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <softdpa/dpa_types.h>
#include <softdpa/rdma_tasks.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_ctx;
struct doca_dev;
struct doca_dpa_completion;
struct doca_rdma_addr;

/* Only RC is supported. */
enum doca_rdma_transport_type { DOCA_RDMA_TRANSPORT_TYPE_RC, DOCA_RDMA_TRANSPORT_TYPE_DC };

enum doca_rdma_addr_type {
  DOCA_RDMA_ADDR_TYPE_IPv4,
  DOCA_RDMA_ADDR_TYPE_IPv6,
  DOCA_RDMA_ADDR_TYPE_GID
};

struct doca_rdma_gid {
  uint8_t raw[DOCA_GID_BYTE_LENGTH];
};

/* ---- What a device can do ---- */

DOCA_STABLE doca_error_t doca_rdma_cap_get_max_recv_queue_size(const struct doca_devinfo* devinfo,
                                                               uint32_t* size);
DOCA_STABLE doca_error_t doca_rdma_cap_get_max_send_queue_size(const struct doca_devinfo* devinfo,
                                                               uint32_t* size);
DOCA_STABLE doca_error_t doca_rdma_cap_get_max_send_buf_list_len(const struct doca_devinfo* devinfo,
                                                                 uint32_t* len);
DOCA_STABLE doca_error_t doca_rdma_cap_get_max_message_size(const struct doca_devinfo* devinfo,
                                                            uint32_t* size);
DOCA_STABLE doca_error_t doca_rdma_cap_get_gid_table_size(const struct doca_devinfo* devinfo,
                                                          uint32_t* size);
/* INVALID_VALUE if the entries are not all in the table. */
DOCA_STABLE doca_error_t doca_rdma_cap_get_gid(const struct doca_devinfo* devinfo,
                                               uint32_t start_index, uint32_t num_entries,
                                               struct doca_rdma_gid* gid_array);
/* Both give NOT_SUPPORTED for DC. */
DOCA_STABLE doca_error_t doca_rdma_cap_transport_type_is_supported(
    const struct doca_devinfo* devinfo, enum doca_rdma_transport_type transport_type);
DOCA_STABLE doca_error_t doca_rdma_cap_task_receive_get_max_dst_buf_list_len(
    const struct doca_devinfo* devinfo, enum doca_rdma_transport_type transport_type,
    uint32_t* len);

/* ---- The context ---- */

DOCA_STABLE doca_error_t doca_rdma_create(struct doca_dev* dev, struct doca_rdma** rdma);
/* IN_USE unless it is idle. */
DOCA_STABLE doca_error_t doca_rdma_destroy(struct doca_rdma* rdma);
DOCA_STABLE struct doca_ctx* doca_rdma_as_ctx(struct doca_rdma* rdma);

/* Each setter gives BAD_STATE unless the context is idle, and INVALID_VALUE beyond what the device
 * can do. */

/* Tasks in flight on each connection: 128, or the next power of two above what is set. */
DOCA_STABLE doca_error_t doca_rdma_set_send_queue_size(struct doca_rdma* rdma, uint32_t size);
DOCA_STABLE doca_error_t doca_rdma_get_send_queue_size(const struct doca_rdma* rdma,
                                                       uint32_t* size);
/* Receives in flight, for all connections together. Likewise. */
DOCA_STABLE doca_error_t doca_rdma_set_recv_queue_size(struct doca_rdma* rdma, uint32_t size);
DOCA_STABLE doca_error_t doca_rdma_get_recv_queue_size(const struct doca_rdma* rdma,
                                                       uint32_t* size);
/* Buffers in the local list of any task but a receive: 1. */
DOCA_STABLE doca_error_t doca_rdma_set_max_send_buf_list_len(struct doca_rdma* rdma, uint32_t len);
DOCA_STABLE doca_error_t doca_rdma_get_max_send_buf_list_len(const struct doca_rdma* rdma,
                                                             uint32_t* len);
/* Buffers in the list of a receive: 1. */
DOCA_STABLE doca_error_t doca_rdma_task_receive_set_dst_buf_list_len(struct doca_rdma* rdma,
                                                                     uint32_t len);
DOCA_STABLE doca_error_t doca_rdma_task_receive_get_dst_buf_list_len(const struct doca_rdma* rdma,
                                                                     uint32_t* len);
/* NOT_SUPPORTED for DC. */
DOCA_STABLE doca_error_t doca_rdma_set_transport_type(struct doca_rdma* rdma,
                                                      enum doca_rdma_transport_type transport_type);
DOCA_STABLE doca_error_t doca_rdma_get_transport_type(
    const struct doca_rdma* rdma, enum doca_rdma_transport_type* transport_type);
/* 4 KiB. A connection that is made with doca_rdma_connect uses the smaller of its two ends. */
DOCA_STABLE doca_error_t doca_rdma_set_mtu(struct doca_rdma* rdma, enum doca_mtu_size mtu);
DOCA_STABLE doca_error_t doca_rdma_get_mtu(const struct doca_rdma* rdma, enum doca_mtu_size* mtu);
/* What peers may do, as DOCA_ACCESS_FLAG_RDMA_* bits: nothing. The mmap must allow it too. */
DOCA_STABLE doca_error_t doca_rdma_set_permissions(struct doca_rdma* rdma, uint32_t permissions);
DOCA_STABLE doca_error_t doca_rdma_get_permissions(const struct doca_rdma* rdma,
                                                   uint32_t* permissions);
/* On. Every port is Ethernet, which has no packets without the header: 0 gives NOT_SUPPORTED. */
DOCA_STABLE doca_error_t doca_rdma_set_grh_enabled(struct doca_rdma* rdma, uint8_t enabled);
DOCA_STABLE doca_error_t doca_rdma_get_grh_enabled(const struct doca_rdma* rdma, uint8_t* enabled);
/* 0. Any index of the table connects to any other. */
DOCA_STABLE doca_error_t doca_rdma_set_gid_index(struct doca_rdma* rdma, uint32_t gid_index);
DOCA_STABLE doca_error_t doca_rdma_get_gid_index(const struct doca_rdma* rdma, uint32_t* gid_index);
/* The service level, from 0 to 15. It changes nothing on these ports. */
DOCA_STABLE doca_error_t doca_rdma_set_sl(struct doca_rdma* rdma, uint32_t sl);
DOCA_STABLE doca_error_t doca_rdma_get_sl(const struct doca_rdma* rdma, uint32_t* sl);
/* How often a send is retried while the peer has no receive: 7, which is for ever. */
DOCA_STABLE doca_error_t doca_rdma_set_rnr_retry_count(struct doca_rdma* rdma, uint8_t count);
DOCA_STABLE doca_error_t doca_rdma_get_rnr_retry_count(const struct doca_rdma* rdma,
                                                       uint8_t* count);
/* 1. */
DOCA_STABLE doca_error_t doca_rdma_set_max_num_connections(struct doca_rdma* rdma, uint16_t count);
DOCA_STABLE doca_error_t doca_rdma_get_max_num_connections(const struct doca_rdma* rdma,
                                                           uint16_t* count);
/* Milliseconds for resolving an address, which here takes none: 5000. */
DOCA_STABLE doca_error_t doca_rdma_set_connection_request_timeout(struct doca_rdma* rdma,
                                                                  uint16_t timeout);
DOCA_STABLE doca_error_t doca_rdma_get_connection_request_timeout(const struct doca_rdma* rdma,
                                                                  uint16_t* timeout);

/* For a context whose datapath is on the DPA (doca_ctx_set_datapath_on_dpa), else BAD_STATE. The
 * completion context is attached before the start, and the handle exists after it. */
DOCA_STABLE doca_error_t doca_rdma_dpa_completion_attach(struct doca_rdma* rdma,
                                                         struct doca_dpa_completion* dpa_comp);
DOCA_STABLE doca_error_t doca_rdma_get_dpa_handle(struct doca_rdma* rdma,
                                                  doca_dpa_dev_rdma_t* dpa_rdma);

/* ---- Connections ----
 *
 * They are made while the context runs, else BAD_STATE, and end when it stops. One more than
 * doca_rdma_set_max_num_connections allows gives FULL. */

/* Makes a connection, and a description for its peer, which lasts as long as the connection. */
DOCA_STABLE doca_error_t doca_rdma_export(struct doca_rdma* rdma, const void** details,
                                          size_t* details_size,
                                          struct doca_rdma_connection** connection);
/* Completes an exported connection with the peer's description. Tasks may be submitted at once:
 * they wait for the peer to do the same. CONNECTION_ABORTED if the description is damaged, after
 * which the call may be repeated; BAD_STATE if it is already connected. */
DOCA_STABLE doca_error_t doca_rdma_connect(struct doca_rdma* rdma, const void* details,
                                           size_t details_size,
                                           struct doca_rdma_connection* connection);

/* Ends a connection of either kind, and frees its ID. Its tasks in flight fail with IO_FAILED. Only
 * the peer is called back. Repeating it does nothing, until the ID is used again. */
DOCA_STABLE doca_error_t doca_rdma_connection_disconnect(struct doca_rdma_connection* connection);
/* The lowest that was free, from 0. Device code names the connection by it. */
DOCA_STABLE doca_error_t doca_rdma_connection_get_id(const struct doca_rdma_connection* connection,
                                                     uint32_t* connection_id);
DOCA_STABLE doca_error_t doca_rdma_connection_set_user_data(struct doca_rdma_connection* connection,
                                                            union doca_data user_data);
DOCA_STABLE doca_error_t doca_rdma_connection_get_user_data(
    const struct doca_rdma_connection* connection, union doca_data* user_data);

/* ---- The connection manager ----
 *
 * Its callbacks are made by doca_pe_progress. */

/* A client asks to connect. Accept or reject it, now or later. */
typedef void (*doca_rdma_connection_request_cb_t)(struct doca_rdma_connection* connection,
                                                  union doca_data ctx_user_data);
/* Tasks may now be submitted. */
typedef void (*doca_rdma_connection_established_cb_t)(struct doca_rdma_connection* connection,
                                                      union doca_data connection_user_data,
                                                      union doca_data ctx_user_data);
/* It was rejected, nobody listens, or the peer went first. The ID is free after the callback. */
typedef void (*doca_rdma_connection_failure_cb_t)(struct doca_rdma_connection* connection,
                                                  union doca_data connection_user_data,
                                                  union doca_data ctx_user_data);
/* The peer disconnected, or its process ended. The ID is free after the callback. */
typedef void (*doca_rdma_connection_disconnection_cb_t)(struct doca_rdma_connection* connection,
                                                        union doca_data connection_user_data,
                                                        union doca_data ctx_user_data);

/* A client needs no `on_request`. */
DOCA_STABLE doca_error_t doca_rdma_set_connection_state_callbacks(
    struct doca_rdma* rdma, doca_rdma_connection_request_cb_t on_request,
    doca_rdma_connection_established_cb_t on_established,
    doca_rdma_connection_failure_cb_t on_failure,
    doca_rdma_connection_disconnection_cb_t on_disconnection);

/* `address` is in the usual notation of its type; a GID's is IPv6's. */
DOCA_STABLE doca_error_t doca_rdma_addr_create(enum doca_rdma_addr_type addr_type,
                                               const char* address, uint16_t port,
                                               struct doca_rdma_addr** addr);
/* BAD_STATE for the address of a connection, which belongs to that. */
DOCA_STABLE doca_error_t doca_rdma_addr_destroy(struct doca_rdma_addr* addr);
DOCA_STABLE doca_error_t doca_rdma_addr_get_params(struct doca_rdma_addr* addr,
                                                   enum doca_rdma_addr_type* addr_type,
                                                   const char** address, uint16_t* port);

/* Listens at the addresses of the context's device. BAD_STATE without callbacks; CONNECTION_ABORTED
 * if the port is taken (inferred). */
DOCA_STABLE doca_error_t doca_rdma_start_listen_to_port(struct doca_rdma* rdma, uint16_t port);
/* Connections that exist go on. BAD_STATE if it does not listen there. */
DOCA_STABLE doca_error_t doca_rdma_stop_listen_to_port(struct doca_rdma* rdma, uint16_t port);
/* A callback gives the outcome. CONNECTION_ABORTED if no port has that address. */
DOCA_STABLE doca_error_t doca_rdma_connect_to_addr(struct doca_rdma* rdma,
                                                   struct doca_rdma_addr* addr,
                                                   union doca_data connection_user_data);
/* Both give BAD_STATE unless the connection is an unanswered request. */
DOCA_STABLE doca_error_t doca_rdma_connection_accept(struct doca_rdma_connection* connection,
                                                     void* private_data, uint8_t private_data_len);
DOCA_STABLE doca_error_t doca_rdma_connection_reject(struct doca_rdma_connection* connection);
/* The peer's address. INVALID_VALUE for an exported connection. */
DOCA_STABLE doca_error_t doca_rdma_connection_get_addr(
    const struct doca_rdma_connection* connection, struct doca_rdma_addr** addr);

/* For a server that listens with librdmacm itself. On RDMA_CM_EVENT_CONNECT_REQUEST it prepares and
 * accepts; on RDMA_CM_EVENT_ESTABLISHED it says so. The connection then owns `cm_id`, whose events
 * must have been acknowledged by the time that it ends. */
struct rdma_cm_id;
DOCA_STABLE doca_error_t doca_rdma_bridge_prepare_connection(
    struct doca_rdma* rdma, struct rdma_cm_id* cm_id, struct doca_rdma_connection** connection);
DOCA_STABLE doca_error_t doca_rdma_bridge_accept(struct doca_rdma* rdma, void* private_data,
                                                 uint8_t private_data_len,
                                                 struct doca_rdma_connection* connection);
DOCA_STABLE doca_error_t doca_rdma_bridge_established(struct doca_rdma* rdma,
                                                      struct doca_rdma_connection* connection);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_RDMA_H_ */
