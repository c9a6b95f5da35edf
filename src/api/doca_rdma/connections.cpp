#include <algorithm>

#include "doca/rdma/endpoint_blob.h"
#include "doca/rdma/rdma.h"
#include "runtime/doca_guard.h"

using namespace softdpa;
using Stage = doca::RdmaConnection::Stage;

namespace {

std::span<const u8> bytes_at(const void* start, size_t size) {
  return {&required(static_cast<const u8*>(start)), size};
}

std::span<const u8> private_bytes(const void* start, size_t size) {
  return size == 0 ? std::span<const u8>() : bytes_at(start, size);
}

}  // namespace

doca_error_t softdpa_conn_info_pack(const softdpa_conn_info* in, void* blob, size_t* len) {
  return guarded([&] {
    const std::vector<u8> packed = doca::pack_endpoint(required(in));
    if (std::exchange(required(len), packed.size()) < packed.size()) return Status::too_big;
    std::ranges::copy(packed, &required(static_cast<u8*>(blob)));
    return Status::ok;
  });
}

doca_error_t softdpa_conn_info_unpack(const void* blob, size_t len, softdpa_conn_info* out) {
  return guarded([&] { required(out) = doca::unpack_endpoint(bytes_at(blob, len)); });
}

doca_error_t doca_rdma_export(doca_rdma* rdma, const void** details, size_t* details_size,
                              doca_rdma_connection** connection) {
  return guarded([&] {
    required(details);
    required(details_size);
    required(connection);
    doca::RdmaConnection& opened = live(rdma).open();
    const std::span<const u8> description = opened.describe();
    *details = description.data();
    *details_size = description.size();
    *connection = &opened;
  });
}

doca_error_t doca_rdma_connect(doca_rdma* rdma, const void* details, size_t details_size,
                               doca_rdma_connection* connection) {
  return guarded([&] {
    live(rdma).require_running();
    live(rdma).own(connection).connect(bytes_at(details, details_size));
  });
}

doca_error_t doca_rdma_connection_disconnect(doca_rdma_connection* connection) {
  return guarded([&] { live(connection).end(); });
}

doca_error_t doca_rdma_connection_get_id(const doca_rdma_connection* connection,
                                         uint32_t* connection_id) {
  return guarded([&] { required(connection_id) = live(connection).id(); });
}

doca_error_t doca_rdma_connection_set_user_data(doca_rdma_connection* connection,
                                                doca_data user_data) {
  return guarded([&] { live(connection).user_data = user_data; });
}

doca_error_t doca_rdma_connection_get_user_data(const doca_rdma_connection* connection,
                                                doca_data* user_data) {
  return guarded([&] { required(user_data) = live(connection).user_data; });
}

doca_error_t doca_rdma_set_connection_state_callbacks(
    doca_rdma* rdma, doca_rdma_connection_request_cb_t on_request,
    doca_rdma_connection_established_cb_t on_established,
    doca_rdma_connection_failure_cb_t on_failure,
    doca_rdma_connection_disconnection_cb_t on_disconnection) {
  return guarded([&] {
    live(rdma).set_callbacks({on_request, on_established, on_failure, on_disconnection});
  });
}

doca_error_t doca_rdma_addr_create(doca_rdma_addr_type addr_type, const char* address,
                                   uint16_t port, doca_rdma_addr** addr) {
  return guarded([&] {
    doca_rdma_addr*& result = required(addr);
    result = new doca::RdmaAddress(addr_type, &required(address), port);
  });
}

doca_error_t doca_rdma_addr_destroy(doca_rdma_addr* addr) {
  return guarded([&] { live(addr).destroy(); });
}

doca_error_t doca_rdma_addr_get_params(doca_rdma_addr* addr, doca_rdma_addr_type* addr_type,
                                       const char** address, uint16_t* port) {
  return guarded([&] {
    required(addr_type) = live(addr).type();
    required(address) = live(addr).text().c_str();
    required(port) = live(addr).endpoint().port;
  });
}

doca_error_t doca_rdma_start_listen_to_port(doca_rdma* rdma, uint16_t port) {
  return guarded([&] { live(rdma).listen(port); });
}

doca_error_t doca_rdma_stop_listen_to_port(doca_rdma* rdma, uint16_t port) {
  return guarded([&] { live(rdma).stop_listening(port); });
}

doca_error_t doca_rdma_connect_to_addr(doca_rdma* rdma, doca_rdma_addr* addr,
                                       doca_data connection_user_data) {
  return guarded([&] { live(rdma).connect_to(live(addr), connection_user_data); });
}

doca_error_t doca_rdma_connection_accept(doca_rdma_connection* connection, void* private_data,
                                         uint8_t private_data_len) {
  return guarded([&] { live(connection).accept(private_bytes(private_data, private_data_len)); });
}

doca_error_t doca_rdma_connection_reject(doca_rdma_connection* connection) {
  return guarded([&] { live(connection).reject(); });
}

doca_error_t doca_rdma_connection_get_addr(const doca_rdma_connection* connection,
                                           doca_rdma_addr** addr) {
  return guarded([&] { required(addr) = &live(connection).peer_address(); });
}

doca_error_t doca_rdma_bridge_accept(doca_rdma* rdma, void* private_data, uint8_t private_data_len,
                                     doca_rdma_connection* connection) {
  return guarded(
      [&] { live(rdma).own(connection).accept(private_bytes(private_data, private_data_len)); });
}

doca_error_t doca_rdma_bridge_established(doca_rdma* rdma, doca_rdma_connection* connection) {
  return guarded([&] {
    live(rdma).own(connection).expect(Stage::accepted);
    live(connection).become_established();
  });
}
