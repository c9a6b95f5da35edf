#include "doca/rdma/rdma.h"
#include "runtime/doca_guard.h"
#include "runtime/verbs.h"

using namespace softdpa;

doca_error_t doca_rdma_bridge_prepare_connection(doca_rdma* rdma, rdma_cm_id* cm_id,
                                                 doca_rdma_connection** connection) {
  return guarded([&] {
    doca_rdma_connection*& result = required(connection);
    nic::CmId& request = runtime::cm_id_of(cm_id);
    doca::RdmaConnection& opened = live(rdma).open_for(request);
    opened.take_bridged_request({&request, [cm_id](nic::CmId*) { rdma_destroy_id(cm_id); }});
    result = &opened;
  });
}
