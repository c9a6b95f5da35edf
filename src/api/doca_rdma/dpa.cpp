// The datapath on the DPA.
#include <doca_rdma.h>

#include "runtime/doca_guard.h"

using softdpa::not_implemented;

doca_error_t doca_rdma_dpa_completion_attach(doca_rdma*, doca_dpa_completion*) {
  return not_implemented();
}

doca_error_t doca_rdma_get_dpa_handle(doca_rdma*, doca_dpa_dev_rdma_t*) {
  return not_implemented();
}
