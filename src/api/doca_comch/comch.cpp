#include <doca_comch.h>

#include "doca/comch/endpoint.h"
#include "runtime/hub.h"
#include "runtime/task_calls.h"

using namespace softdpa;

namespace {

void destroy_endpoint(doca::ComchEndpoint& endpoint) {
  endpoint.users().require_none(fmt::format("the {}", endpoint.kind()));
  endpoint.destroy();
}

void watch_consumers(doca::ComchEndpoint& endpoint, doca_comch_event_consumer_cb_t on_new,
                     doca_comch_event_consumer_cb_t on_expired) {
  auto& settings = endpoint.configure();
  settings.on_new_consumer = on_new;
  settings.on_expired_consumer = on_expired;
}

Status allocate_message(doca::ComchEndpoint& endpoint, doca::ComchConnection& connection,
                        const void* message, size_t size, doca_comch_task_send** task) {
  endpoint.check_message(connection, size);
  const auto* const bytes = static_cast<const u8*>(message);
  if (size != 0) required(bytes);
  return allocate_task(endpoint.tasks, {}, task, [&](doca_comch_task_send& fresh) {
    fresh.connection = &connection;
    fresh.message.assign(bytes, bytes + size);
  });
}

}  // namespace

doca_error_t doca_comch_cap_server_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] {
    return live(devinfo).function().side == card::Side::dpu ? Status::ok : Status::not_supported;
  });
}

doca_error_t doca_comch_cap_client_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo).card().require_arm_cores("Comch"); });
}

doca_error_t doca_comch_cap_get_max_name_len(const doca_devinfo* devinfo, uint32_t* max_name_len) {
  return tell_limit(devinfo, max_name_len, doca::max_comch_name);
}

doca_error_t doca_comch_cap_get_max_msg_size(const doca_devinfo* devinfo, uint32_t* size) {
  return tell_limit(devinfo, size, doca::max_comch_message);
}

doca_error_t doca_comch_cap_get_max_recv_queue_size(const doca_devinfo* devinfo, uint32_t* size) {
  return tell_limit(devinfo, size, doca::max_comch_queue);
}

doca_error_t doca_comch_cap_get_max_send_tasks(const doca_devinfo* devinfo,
                                               uint32_t* max_send_tasks) {
  return tell_limit(devinfo, max_send_tasks, doca::max_comch_queue);
}

doca_error_t doca_comch_cap_get_max_clients(const doca_devinfo* devinfo, uint32_t* num_clients) {
  return tell_limit(devinfo, num_clients, doca::max_comch_clients);
}

doca_error_t doca_comch_server_create(doca_dev* dev, doca_dev_rep* repr, const char* name,
                                      doca_comch_server** comch_server) {
  return guarded([&] {
    auto& created = required(comch_server);
    created = new doca::ComchServer(runtime::hub(), live(dev), live(repr), &required(name));
  });
}

doca_error_t doca_comch_client_create(doca_dev* dev, const char* name,
                                      doca_comch_client** comch_client) {
  return guarded([&] {
    auto& created = required(comch_client);
    live(dev).card().require_arm_cores("Comch");
    created = new doca::ComchClient(runtime::hub(), live(dev), &required(name));
  });
}

doca_error_t doca_comch_server_destroy(doca_comch_server* comch_server) {
  return guarded([&] { destroy_endpoint(live(comch_server)); });
}

doca_error_t doca_comch_client_destroy(doca_comch_client* comch_client) {
  return guarded([&] { destroy_endpoint(live(comch_client)); });
}

doca_ctx* doca_comch_server_as_ctx(doca_comch_server* comch_server) {
  return as_context(comch_server);
}

doca_error_t doca_comch_server_get_device(const doca_comch_server* comch_server, doca_dev** dev) {
  return guarded([&] { required(dev) = &live(comch_server).device(); });
}

doca_ctx* doca_comch_client_as_ctx(doca_comch_client* comch_client) {
  return as_context(comch_client);
}

doca_error_t doca_comch_client_get_device(const doca_comch_client* comch_client, doca_dev** dev) {
  return guarded([&] { required(dev) = &live(comch_client).device(); });
}

doca_error_t doca_comch_server_get_device_rep(const doca_comch_server* comch_server,
                                              doca_dev_rep** rep) {
  return guarded([&] { required(rep) = &live(comch_server).representor(); });
}

doca_error_t doca_comch_server_set_max_msg_size(doca_comch_server* comch_server, uint32_t size) {
  return guarded([&] { live(comch_server).set_max_message(size); });
}

doca_error_t doca_comch_server_get_max_msg_size(const doca_comch_server* comch_server,
                                                uint32_t* size) {
  return guarded([&] { required(size) = live(comch_server).settings().max_message; });
}

doca_error_t doca_comch_client_set_max_msg_size(doca_comch_client* comch_client, uint32_t size) {
  return guarded([&] { live(comch_client).set_max_message(size); });
}

doca_error_t doca_comch_client_get_max_msg_size(const doca_comch_client* comch_client,
                                                uint32_t* size) {
  return guarded([&] { required(size) = live(comch_client).settings().max_message; });
}

doca_error_t doca_comch_server_set_recv_queue_size(doca_comch_server* comch_server, uint32_t size) {
  return guarded([&] { live(comch_server).set_receive_queue(size); });
}

doca_error_t doca_comch_server_get_recv_queue_size(const doca_comch_server* comch_server,
                                                   uint32_t* size) {
  return guarded([&] { required(size) = live(comch_server).settings().receive_queue; });
}

doca_error_t doca_comch_client_set_recv_queue_size(doca_comch_client* comch_client, uint32_t size) {
  return guarded([&] { live(comch_client).set_receive_queue(size); });
}

doca_error_t doca_comch_client_get_recv_queue_size(const doca_comch_client* comch_client,
                                                   uint32_t* size) {
  return guarded([&] { required(size) = live(comch_client).settings().receive_queue; });
}

doca_error_t doca_comch_server_event_msg_recv_register(
    doca_comch_server* comch_server, doca_comch_event_msg_recv_cb_t recv_event_cb) {
  return guarded([&] { live(comch_server).configure().on_message = &required(recv_event_cb); });
}

doca_error_t doca_comch_server_event_consumer_register(
    doca_comch_server* comch_server, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb) {
  return guarded([&] {
    watch_consumers(live(comch_server), new_consumer_event_cb, expired_consumer_event_cb);
  });
}

doca_error_t doca_comch_client_event_msg_recv_register(
    doca_comch_client* comch_client, doca_comch_event_msg_recv_cb_t recv_event_cb) {
  return guarded([&] { live(comch_client).configure().on_message = &required(recv_event_cb); });
}

doca_error_t doca_comch_client_event_consumer_register(
    doca_comch_client* comch_client, doca_comch_event_consumer_cb_t new_consumer_event_cb,
    doca_comch_event_consumer_cb_t expired_consumer_event_cb) {
  return guarded([&] {
    watch_consumers(live(comch_client), new_consumer_event_cb, expired_consumer_event_cb);
  });
}

doca_error_t doca_comch_server_event_connection_status_changed_register(
    doca_comch_server* comch_server,
    doca_comch_event_connection_status_changed_cb_t connect_event_cb,
    doca_comch_event_connection_status_changed_cb_t disconnect_event_cb) {
  return guarded([&] {
    auto& settings = live(comch_server).configure();
    settings.on_connect = connect_event_cb;
    settings.on_disconnect = disconnect_event_cb;
  });
}

doca_error_t doca_comch_server_task_send_set_conf(
    doca_comch_server* comch_server, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks) {
  return guarded([&] {
    live(comch_server)
        .tasks.configure(task_completion_cb, task_error_cb, num_send_tasks, doca::max_comch_queue);
  });
}

doca_error_t doca_comch_client_task_send_set_conf(
    doca_comch_client* comch_client, doca_comch_task_send_completion_cb_t task_completion_cb,
    doca_comch_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks) {
  return guarded([&] {
    live(comch_client)
        .tasks.configure(task_completion_cb, task_error_cb, num_send_tasks, doca::max_comch_queue);
  });
}

doca_error_t doca_comch_server_task_send_alloc_init(doca_comch_server* comch_server,
                                                    doca_comch_connection* peer, const void* msg,
                                                    uint32_t len, doca_comch_task_send** task) {
  return guarded([&] { return allocate_message(live(comch_server), live(peer), msg, len, task); });
}

doca_error_t doca_comch_client_task_send_alloc_init(doca_comch_client* comch_client,
                                                    doca_comch_connection* peer, const void* msg,
                                                    uint32_t len, doca_comch_task_send** task) {
  return guarded([&] { return allocate_message(live(comch_client), live(peer), msg, len, task); });
}

doca_task* doca_comch_task_send_as_task(doca_comch_task_send* task) {
  return as_task(task);
}

doca_error_t doca_comch_client_get_connection(const doca_comch_client* comch_client,
                                              doca_comch_connection** connection) {
  return guarded([&] { required(connection) = &live(comch_client).connection(); });
}

doca_error_t doca_comch_server_disconnect(doca_comch_server* comch_server,
                                          doca_comch_connection* connection) {
  return guarded([&] { live(comch_server).disconnect(live(connection)); });
}

doca_comch_server* doca_comch_server_get_server_ctx(const doca_comch_connection* connection) {
  return guarded_value<doca_comch_server*>(
      nullptr, [&] { return dynamic_cast<doca::ComchServer*>(&live(connection).endpoint()); });
}

doca_comch_client* doca_comch_client_get_client_ctx(const doca_comch_connection* connection) {
  return guarded_value<doca_comch_client*>(
      nullptr, [&] { return dynamic_cast<doca::ComchClient*>(&live(connection).endpoint()); });
}

doca_error_t doca_comch_connection_set_user_data(doca_comch_connection* connection,
                                                 doca_data user_data) {
  return guarded([&] { live(connection).user_data = user_data; });
}

doca_data doca_comch_connection_get_user_data(const doca_comch_connection* connection) {
  return guarded_value<doca_data>({}, [&] { return live(connection).user_data; });
}

doca_error_t doca_comch_connection_update_info(doca_comch_connection* comch_connection) {
  return guarded([&] { live(comch_connection).update_counters(); });
}

doca_error_t doca_comch_connection_get_counter(const doca_comch_connection* comch_connection,
                                               doca_comch_counter counter_type,
                                               uint64_t* counter_value) {
  return guarded([&] { required(counter_value) = live(comch_connection).counter(counter_type); });
}
