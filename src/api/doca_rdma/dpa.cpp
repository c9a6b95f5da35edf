// The datapath on the DPA.
#include <doca_rdma.h>

#include "doca/dpa/rdma_datapath.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_rdma_dpa_completion_attach(doca_rdma* rdma, doca_dpa_completion* dpa_comp) {
  return guarded([&] {
    live(rdma).attach(std::make_unique<doca::DpaRdmaDatapath>(live(rdma), live(dpa_comp)));
  });
}

doca_error_t doca_rdma_get_dpa_handle(doca_rdma* rdma, doca_dpa_dev_rdma_t* dpa_rdma) {
  return guarded([&] { required(dpa_rdma) = doca::DpaRdmaDatapath::device_handle(live(rdma)); });
}
