// The datapath on the DPA.
#include <doca_verbs.h>

#include "doca/dpa/verbs_handles.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_verbs_qp_init_attr_set_send_dpa_completion(doca_verbs_qp_init_attr* attr,
                                                             doca_dpa_completion* dpa_completion) {
  return guarded([&] {
    live(attr).send_completions = doca::completion_queue_of(live(dpa_completion));
    live(attr).send_owner = dpa_completion;
  });
}

doca_error_t doca_verbs_qp_init_attr_set_receive_dpa_completion(
    doca_verbs_qp_init_attr* attr, doca_dpa_completion* dpa_completion) {
  return guarded([&] {
    live(attr).receive_completions = doca::completion_queue_of(live(dpa_completion));
    live(attr).receive_context = live(dpa_completion).started();
    live(attr).receive_owner = dpa_completion;
  });
}

doca_error_t doca_verbs_qp_get_dpa_handle(doca_verbs_qp* qp, doca_dpa* dpa,
                                          doca_dpa_dev_verbs_qp_t* dpa_handle) {
  return guarded([&] { required(dpa_handle) = doca::device_handle(live(qp), live(dpa)); });
}

doca_error_t doca_verbs_srq_get_dpa_handle(doca_verbs_srq* srq, doca_dpa* dpa,
                                           doca_dpa_dev_verbs_srq_t* dpa_handle) {
  return guarded([&] { required(dpa_handle) = doca::device_handle(live(srq), live(dpa)); });
}
