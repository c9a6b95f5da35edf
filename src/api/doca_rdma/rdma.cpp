// The context and its properties.
#include "doca/rdma/rdma.h"

#include "runtime/devices.h"
#include "runtime/task_calls.h"

using namespace softdpa;
using doca::RdmaProperties;

namespace {

template <class T>
doca_error_t set_property(doca_rdma* handle, T RdmaProperties::* property, T value,
                          const HostCall& call = SOFTDPA_CALLER) {
  return guarded(
      [&] {
        RdmaProperties properties = live(handle).properties();
        properties.*property = value;
        live(handle).configure(properties);
      },
      call);
}

template <class T>
doca_error_t get_property(const doca_rdma* handle, T RdmaProperties::* property, T* value,
                          const HostCall& call = SOFTDPA_CALLER) {
  return guarded([&] { required(value) = live(handle).properties().*property; }, call);
}

}  // namespace

doca_error_t doca_rdma_create(doca_dev* dev, doca_rdma** rdma) {
  return guarded([&] {
    doca_rdma*& result = required(rdma);
    result = new doca::Rdma(live(dev), runtime::domain_of(live(dev)));
  });
}

doca_error_t doca_rdma_destroy(doca_rdma* rdma) {
  return guarded([&] { live(rdma).destroy(); });
}

doca_ctx* doca_rdma_as_ctx(doca_rdma* rdma) {
  return as_context(rdma);
}

doca_error_t doca_rdma_set_send_queue_size(doca_rdma* rdma, uint32_t size) {
  return set_property(rdma, &RdmaProperties::send_queue_size, size);
}

doca_error_t doca_rdma_get_send_queue_size(const doca_rdma* rdma, uint32_t* size) {
  return get_property(rdma, &RdmaProperties::send_queue_size, size);
}

doca_error_t doca_rdma_set_recv_queue_size(doca_rdma* rdma, uint32_t size) {
  return set_property(rdma, &RdmaProperties::receive_queue_size, size);
}

doca_error_t doca_rdma_get_recv_queue_size(const doca_rdma* rdma, uint32_t* size) {
  return get_property(rdma, &RdmaProperties::receive_queue_size, size);
}

doca_error_t doca_rdma_set_max_send_buf_list_len(doca_rdma* rdma, uint32_t len) {
  return set_property(rdma, &RdmaProperties::send_list_length, len);
}

doca_error_t doca_rdma_get_max_send_buf_list_len(const doca_rdma* rdma, uint32_t* len) {
  return get_property(rdma, &RdmaProperties::send_list_length, len);
}

doca_error_t doca_rdma_task_receive_set_dst_buf_list_len(doca_rdma* rdma, uint32_t len) {
  return set_property(rdma, &RdmaProperties::receive_list_length, len);
}

doca_error_t doca_rdma_task_receive_get_dst_buf_list_len(const doca_rdma* rdma, uint32_t* len) {
  return get_property(rdma, &RdmaProperties::receive_list_length, len);
}

doca_error_t doca_rdma_set_transport_type(doca_rdma* rdma,
                                          doca_rdma_transport_type transport_type) {
  return set_property(rdma, &RdmaProperties::transport, transport_type);
}

doca_error_t doca_rdma_get_transport_type(const doca_rdma* rdma,
                                          doca_rdma_transport_type* transport_type) {
  return get_property(rdma, &RdmaProperties::transport, transport_type);
}

doca_error_t doca_rdma_set_mtu(doca_rdma* rdma, doca_mtu_size mtu) {
  return set_property(rdma, &RdmaProperties::mtu, mtu);
}

doca_error_t doca_rdma_get_mtu(const doca_rdma* rdma, doca_mtu_size* mtu) {
  return get_property(rdma, &RdmaProperties::mtu, mtu);
}

doca_error_t doca_rdma_set_permissions(doca_rdma* rdma, uint32_t permissions) {
  return set_property(rdma, &RdmaProperties::permissions, permissions);
}

doca_error_t doca_rdma_get_permissions(const doca_rdma* rdma, uint32_t* permissions) {
  return get_property(rdma, &RdmaProperties::permissions, permissions);
}

doca_error_t doca_rdma_set_grh_enabled(doca_rdma* rdma, uint8_t enabled) {
  return set_property(rdma, &RdmaProperties::has_grh, enabled);
}

doca_error_t doca_rdma_get_grh_enabled(const doca_rdma* rdma, uint8_t* enabled) {
  return get_property(rdma, &RdmaProperties::has_grh, enabled);
}

doca_error_t doca_rdma_set_gid_index(doca_rdma* rdma, uint32_t gid_index) {
  return set_property(rdma, &RdmaProperties::gid_index, gid_index);
}

doca_error_t doca_rdma_get_gid_index(const doca_rdma* rdma, uint32_t* gid_index) {
  return get_property(rdma, &RdmaProperties::gid_index, gid_index);
}

doca_error_t doca_rdma_set_sl(doca_rdma* rdma, uint32_t sl) {
  return set_property(rdma, &RdmaProperties::service_level, sl);
}

doca_error_t doca_rdma_get_sl(const doca_rdma* rdma, uint32_t* sl) {
  return get_property(rdma, &RdmaProperties::service_level, sl);
}

doca_error_t doca_rdma_set_rnr_retry_count(doca_rdma* rdma, uint8_t count) {
  return set_property(rdma, &RdmaProperties::not_ready_retries, count);
}

doca_error_t doca_rdma_get_rnr_retry_count(const doca_rdma* rdma, uint8_t* count) {
  return get_property(rdma, &RdmaProperties::not_ready_retries, count);
}

doca_error_t doca_rdma_set_max_num_connections(doca_rdma* rdma, uint16_t count) {
  return set_property(rdma, &RdmaProperties::max_connections, count);
}

doca_error_t doca_rdma_get_max_num_connections(const doca_rdma* rdma, uint16_t* count) {
  return get_property(rdma, &RdmaProperties::max_connections, count);
}

doca_error_t doca_rdma_set_connection_request_timeout(doca_rdma* rdma, uint16_t timeout) {
  return set_property(rdma, &RdmaProperties::request_timeout_ms, timeout);
}

doca_error_t doca_rdma_get_connection_request_timeout(const doca_rdma* rdma, uint16_t* timeout) {
  return get_property(rdma, &RdmaProperties::request_timeout_ms, timeout);
}
