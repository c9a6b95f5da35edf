/* Comch: messages between a server on the card's Arm side (SOFTDPA_SIDE=dpu) and clients on the
 * function that its representor stands for. Library: doca-comch.
 *
 * Servers and clients are contexts (doca_ctx.h). Their settings and callbacks come before the
 * start, and are DOCA_ERROR_BAD_STATE after it. Messages arrive whole and in order; one that finds
 * no room waits at its sender. Stopping lets the sends in flight arrive, and then disconnects; they
 * fail if the peer takes none for two seconds. When the peer disconnects or dies, sends fail, a
 * server gets its disconnection callback, and a client stops. */
#ifndef DOCA_COMCH_H_
#define DOCA_COMCH_H_

#include <doca_compat.h>
#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_comch_client;
struct doca_comch_connection;
struct doca_comch_server;
struct doca_comch_task_send;
struct doca_task;

/* No call takes one of these, and callbacks get NULL for them. */
struct doca_comch_event_connection_status_changed;
struct doca_comch_event_consumer;
struct doca_comch_event_msg_recv;

enum doca_comch_counter {
  DOCA_COMCH_COUNTER_SENT_MESSAGES = 1,
  DOCA_COMCH_COUNTER_SENT_BYTES = 2,
  DOCA_COMCH_COUNTER_RECV_MESSAGES = 3,
  DOCA_COMCH_COUNTER_RECV_BYTES = 4,
};

typedef void (*doca_comch_task_send_completion_cb_t)(struct doca_comch_task_send* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

/* `recv_buffer` is valid until the callback returns. */
typedef void (*doca_comch_event_msg_recv_cb_t)(struct doca_comch_event_msg_recv* event,
                                               uint8_t* recv_buffer, uint32_t msg_len,
                                               struct doca_comch_connection* comch_connection);

/* A connection is valid until its disconnection callback returns, or its context is idle. */
typedef void (*doca_comch_event_connection_status_changed_cb_t)(
    struct doca_comch_event_connection_status_changed* event,
    struct doca_comch_connection* comch_connection, uint8_t change_successful);

/* The peer has started, or stopped, the consumer `id` (doca_comch_consumer.h). */
typedef void (*doca_comch_event_consumer_cb_t)(struct doca_comch_event_consumer* event,
                                               struct doca_comch_connection* comch_connection,
                                               uint32_t id);

/* Every device can have clients; only the Arm side's can have servers. */
DOCA_STABLE doca_error_t doca_comch_cap_server_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t doca_comch_cap_client_is_supported(const struct doca_devinfo* devinfo);

/* 120 bytes with the final zero, 4080 bytes, 8192 entries, 8192 tasks and 512 clients (inferred).
 */
DOCA_STABLE doca_error_t doca_comch_cap_get_max_name_len(const struct doca_devinfo* devinfo,
                                                         uint32_t* max_name_len);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_msg_size(const struct doca_devinfo* devinfo,
                                                         uint32_t* size);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_recv_queue_size(const struct doca_devinfo* devinfo,
                                                                uint32_t* size);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_send_tasks(const struct doca_devinfo* devinfo,
                                                           uint32_t* max_send_tasks);
DOCA_STABLE doca_error_t doca_comch_cap_get_max_clients(const struct doca_devinfo* devinfo,
                                                        uint32_t* num_clients);

/* Starting a server is DOCA_ERROR_IN_USE if another has its name on that representor. */
DOCA_STABLE doca_error_t doca_comch_server_create(struct doca_dev* dev, struct doca_dev_rep* repr,
                                                  const char* name,
                                                  struct doca_comch_server** comch_server);

/* Starting a client is DOCA_ERROR_IN_PROGRESS, or DOCA_ERROR_CONNECTION_ABORTED with no server. */
DOCA_STABLE doca_error_t doca_comch_client_create(struct doca_dev* dev, const char* name,
                                                  struct doca_comch_client** comch_client);

/* DOCA_ERROR_IN_USE: it is not idle, or has a producer or a consumer. */
DOCA_STABLE doca_error_t doca_comch_server_destroy(struct doca_comch_server* comch_server);
DOCA_STABLE doca_error_t doca_comch_client_destroy(struct doca_comch_client* comch_client);

DOCA_STABLE struct doca_ctx* doca_comch_server_as_ctx(struct doca_comch_server* comch_server);
DOCA_STABLE doca_error_t doca_comch_server_get_device(const struct doca_comch_server* comch_server,
                                                      struct doca_dev** dev);
DOCA_STABLE struct doca_ctx* doca_comch_client_as_ctx(struct doca_comch_client* comch_client);
DOCA_STABLE doca_error_t doca_comch_client_get_device(const struct doca_comch_client* comch_client,
                                                      struct doca_dev** dev);
DOCA_STABLE doca_error_t doca_comch_server_get_device_rep(
    const struct doca_comch_server* comch_server, struct doca_dev_rep** rep);

/* The longest message that it may send; by default, the longest of all. */
DOCA_STABLE doca_error_t doca_comch_server_set_max_msg_size(struct doca_comch_server* comch_server,
                                                            uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_server_get_max_msg_size(const struct doca_comch_server* comch_server, uint32_t* size);
DOCA_STABLE doca_error_t doca_comch_client_set_max_msg_size(struct doca_comch_client* comch_client,
                                                            uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_client_get_max_msg_size(const struct doca_comch_client* comch_client, uint32_t* size);

/* How many messages each connection takes before their callbacks have run; by default, 1024. */
DOCA_STABLE doca_error_t
doca_comch_server_set_recv_queue_size(struct doca_comch_server* comch_server, uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_server_get_recv_queue_size(const struct doca_comch_server* comch_server, uint32_t* size);
DOCA_STABLE doca_error_t
doca_comch_client_set_recv_queue_size(struct doca_comch_client* comch_client, uint32_t size);
DOCA_STABLE doca_error_t
doca_comch_client_get_recv_queue_size(const struct doca_comch_client* comch_client, uint32_t* size);

DOCA_STABLE doca_error_t doca_comch_server_event_msg_recv_register(
    struct doca_comch_server* comch_server, doca_comch_event_msg_recv_cb_t recv_event_cb);
DOCA_STABLE doca_error_t doca_comch_server_event_consumer_register(
    struct doca_comch_server* comch_server, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb);
DOCA_STABLE doca_error_t doca_comch_client_event_msg_recv_register(
    struct doca_comch_client* comch_client, doca_comch_event_msg_recv_cb_t recv_event_cb);
DOCA_STABLE doca_error_t doca_comch_client_event_consumer_register(
    struct doca_comch_client* comch_client, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb);
DOCA_STABLE doca_error_t doca_comch_server_event_connection_status_changed_register(
    struct doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb);

DOCA_STABLE doca_error_t doca_comch_server_task_send_set_conf(
    struct doca_comch_server* comch_server, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);
DOCA_STABLE doca_error_t doca_comch_client_task_send_set_conf(
    struct doca_comch_client* comch_client, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks);

/* Copies the message. DOCA_ERROR_NO_MEMORY: `num_send_tasks` exist. Submitting the task is
 * DOCA_ERROR_NOT_CONNECTED once the connection has ended. */
DOCA_STABLE doca_error_t doca_comch_server_task_send_alloc_init(
    struct doca_comch_server* comch_server, struct doca_comch_connection* peer, const void* msg,
    uint32_t len, struct doca_comch_task_send** task);
DOCA_STABLE doca_error_t doca_comch_client_task_send_alloc_init(
    struct doca_comch_client* comch_client, struct doca_comch_connection* peer, const void* msg,
    uint32_t len, struct doca_comch_task_send** task);
DOCA_STABLE struct doca_task* doca_comch_task_send_as_task(struct doca_comch_task_send* task);

/* DOCA_ERROR_BAD_STATE: the client is idle. */
DOCA_STABLE doca_error_t doca_comch_client_get_connection(
    const struct doca_comch_client* comch_client, struct doca_comch_connection** connection);

/* Ends it at once: sends in flight may fail. The disconnection callback follows. */
DOCA_STABLE doca_error_t doca_comch_server_disconnect(struct doca_comch_server* comch_server,
                                                      struct doca_comch_connection* connection);

/* NULL if the connection is the other kind's. */
DOCA_STABLE struct doca_comch_server* doca_comch_server_get_server_ctx(
    const struct doca_comch_connection* connection);
DOCA_STABLE struct doca_comch_client* doca_comch_client_get_client_ctx(
    const struct doca_comch_connection* connection);

DOCA_STABLE doca_error_t doca_comch_connection_set_user_data(
    struct doca_comch_connection* connection, union doca_data user_data);
DOCA_STABLE union doca_data doca_comch_connection_get_user_data(
    const struct doca_comch_connection* connection);

/* The first takes the figures that the second gives, and is DOCA_ERROR_CONNECTION_ABORTED once the
 * connection has ended. The data of producers and consumers is not counted (inferred). */
DOCA_STABLE doca_error_t
doca_comch_connection_update_info(struct doca_comch_connection* comch_connection);
DOCA_STABLE doca_error_t
doca_comch_connection_get_counter(const struct doca_comch_connection* comch_connection,
                                  enum doca_comch_counter counter_type, uint64_t* counter_value);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_COMCH_H_ */
