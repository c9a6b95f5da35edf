#include <algorithm>

#include "doca/rdma/rdma.h"
#include "runtime/task_calls.h"

using namespace softdpa;

doca_error_t doca_rdma_cap_get_max_recv_queue_size(const doca_devinfo* devinfo, uint32_t* size) {
  return tell_limit(devinfo, size, doca::rdma_max_receive_queue_size);
}

doca_error_t doca_rdma_cap_get_max_send_queue_size(const doca_devinfo* devinfo, uint32_t* size) {
  return tell_limit(devinfo, size, doca::rdma_max_send_queue_size);
}

doca_error_t doca_rdma_cap_get_max_send_buf_list_len(const doca_devinfo* devinfo, uint32_t* len) {
  return tell_limit(devinfo, len, doca::rdma_max_list_length);
}

doca_error_t doca_rdma_cap_get_max_message_size(const doca_devinfo* devinfo, uint32_t* size) {
  return tell_limit(devinfo, size, roce::max_message);
}

doca_error_t doca_rdma_cap_get_gid_table_size(const doca_devinfo* devinfo, uint32_t* size) {
  return guarded([&] { required(size) = live(devinfo).function().gids().size(); });
}

doca_error_t doca_rdma_cap_get_gid(const doca_devinfo* devinfo, uint32_t start_index,
                                   uint32_t num_entries, doca_rdma_gid* gid_array) {
  return guarded([&] {
    const auto table = live(devinfo).function().gids();
    required(gid_array);
    if (u64{start_index} + num_entries > table.size())
      fail(Status::invalid_value, "the GID table has {} entries", table.size());
    for (u32 i = 0; i < num_entries; ++i)
      std::ranges::copy(table[start_index + i].gid, gid_array[i].raw);
  });
}

doca_error_t doca_rdma_cap_transport_type_is_supported(const doca_devinfo* devinfo,
                                                       doca_rdma_transport_type transport_type) {
  return guarded([&] {
    live(devinfo);
    if (transport_type == DOCA_RDMA_TRANSPORT_TYPE_DC) return Status::not_supported;
    doca::require_supported(transport_type);
    return Status::ok;
  });
}

doca_error_t doca_rdma_cap_task_receive_get_max_dst_buf_list_len(
    const doca_devinfo* devinfo, doca_rdma_transport_type transport_type, uint32_t* len) {
  return guarded([&] {
    live(devinfo);
    doca::require_supported(transport_type);
    required(len) = doca::rdma_max_list_length;
  });
}
