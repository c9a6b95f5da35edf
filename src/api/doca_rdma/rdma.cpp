#include <doca_rdma.h>

#include "runtime/doca_guard.h"

using softdpa::not_implemented;

doca_error_t doca_rdma_cap_task_send_is_supported(const doca_devinfo*) {
  return not_implemented();
}

doca_error_t doca_rdma_create(doca_dev*, doca_rdma**) {
  return not_implemented();
}

doca_error_t doca_rdma_destroy(doca_rdma*) {
  return not_implemented();
}

doca_ctx* doca_rdma_as_ctx(doca_rdma*) {
  not_implemented();
  return nullptr;
}

doca_error_t doca_rdma_set_permissions(doca_rdma*, uint32_t) {
  return not_implemented();
}

doca_error_t doca_rdma_set_grh_enabled(doca_rdma*, uint8_t) {
  return not_implemented();
}

doca_error_t doca_rdma_set_gid_index(doca_rdma*, uint32_t) {
  return not_implemented();
}

doca_error_t doca_rdma_set_recv_queue_size(doca_rdma*, uint32_t) {
  return not_implemented();
}

doca_error_t doca_rdma_set_max_num_connections(doca_rdma*, uint16_t) {
  return not_implemented();
}

doca_error_t doca_rdma_task_receive_set_dst_buf_list_len(doca_rdma*, uint32_t) {
  return not_implemented();
}

doca_error_t doca_rdma_dpa_completion_attach(doca_rdma*, doca_dpa_completion*) {
  return not_implemented();
}

doca_error_t doca_rdma_get_dpa_handle(doca_rdma*, doca_dpa_dev_rdma_t*) {
  return not_implemented();
}

doca_error_t doca_rdma_export(doca_rdma*, const void**, size_t*, doca_rdma_connection**) {
  return not_implemented();
}

doca_error_t doca_rdma_connection_get_id(const doca_rdma_connection*, uint32_t*) {
  return not_implemented();
}
