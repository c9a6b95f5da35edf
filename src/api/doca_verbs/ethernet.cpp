#include "doca/verbs/ethernet.h"

#include <doca_verbs_bridge.h>

#include "doca/dpa/verbs_handles.h"
#include "runtime/attributes.h"
#include "runtime/verbs_work.h"

using namespace softdpa;
using doca::VerbsEthInit;

doca_error_t doca_verbs_eth_sq_init_attr_create(doca_verbs_eth_sq_init_attr** attr) {
  return create_attributes(attr);
}

doca_error_t doca_verbs_eth_sq_init_attr_destroy(doca_verbs_eth_sq_init_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_verbs_eth_sq_init_attr_set_pd(doca_verbs_eth_sq_init_attr* attr,
                                                doca_verbs_pd* value) {
  return set_attribute(attr, &VerbsEthInit::pd, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_wr_num(doca_verbs_eth_sq_init_attr* attr,
                                                    uint32_t value) {
  return set_attribute(attr, &VerbsEthInit::requests, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_max_sges(doca_verbs_eth_sq_init_attr* attr,
                                                      uint32_t value) {
  return set_attribute(attr, &VerbsEthInit::sges, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_queue_id(doca_verbs_eth_sq_init_attr* attr,
                                                      uint16_t value) {
  return set_attribute(attr, &VerbsEthInit::queue_id, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_user_index(doca_verbs_eth_sq_init_attr* attr,
                                                        uint32_t value) {
  return set_attribute(attr, &VerbsEthInit::user_index, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_ts_source_type(doca_verbs_eth_sq_init_attr* attr,
                                                            uint8_t value) {
  return set_attribute(attr, &VerbsEthInit::timestamps, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_cq(doca_verbs_eth_sq_init_attr* attr,
                                                doca_verbs_cq* value) {
  return set_attribute(attr, &VerbsEthInit::cq, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_external_datapath_en(doca_verbs_eth_sq_init_attr* attr,
                                                                  uint8_t value) {
  return set_attribute(attr, &VerbsEthInit::external, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_l3_chksum_offload(doca_verbs_eth_sq_init_attr* attr,
                                                               uint8_t value) {
  return set_attribute(attr, &VerbsEthInit::ip_checksums, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_l4_chksum_offload(doca_verbs_eth_sq_init_attr* attr,
                                                               uint8_t value) {
  return set_attribute(attr, &VerbsEthInit::transport_checksums, value);
}

doca_error_t doca_verbs_eth_sq_init_attr_set_dpa(doca_verbs_eth_sq_init_attr* attr, doca_dpa* dpa) {
  return guarded([&] {
    live(attr);
    live(dpa).running();
  });
}

doca_error_t doca_verbs_eth_sq_init_attr_set_dpa_completion(doca_verbs_eth_sq_init_attr* attr,
                                                            doca_dpa_completion* dpa_completion) {
  return guarded([&] {
    live(attr).completions = doca::completion_queue_of(live(dpa_completion));
    live(attr).owner = dpa_completion;
  });
}

doca_error_t doca_verbs_eth_sq_create(doca_verbs_context* context,
                                      doca_verbs_eth_sq_init_attr* attr, doca_verbs_eth_sq** sq) {
  return guarded([&] {
    auto*& result = required(sq);
    result = new doca::VerbsEthSq(live(context), live(attr));
  });
}

doca_error_t doca_verbs_eth_sq_destroy(doca_verbs_eth_sq* sq) {
  return guarded([&] { delete &live(sq); });
}

uint32_t doca_verbs_eth_sq_get_sqn(const doca_verbs_eth_sq* sq) {
  return guarded_value(0U, [&] { return live(sq).qp().queue().number(); });
}

doca_error_t doca_verbs_eth_sq_get_dpa_handle(doca_verbs_eth_sq* sq, doca_dpa* dpa,
                                              doca_dpa_dev_verbs_eth_sq_t* dpa_handle) {
  return guarded([&] { required(dpa_handle) = doca::device_handle(live(sq), live(dpa)); });
}

doca_error_t doca_verbs_eth_rq_init_attr_create(doca_verbs_eth_rq_init_attr** attr) {
  return create_attributes(attr);
}

doca_error_t doca_verbs_eth_rq_init_attr_destroy(doca_verbs_eth_rq_init_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_verbs_eth_rq_init_attr_set_pd(doca_verbs_eth_rq_init_attr* attr,
                                                doca_verbs_pd* value) {
  return set_attribute(attr, &VerbsEthInit::pd, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_wr_num(doca_verbs_eth_rq_init_attr* attr,
                                                    uint32_t value) {
  return set_attribute(attr, &VerbsEthInit::requests, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_max_sges(doca_verbs_eth_rq_init_attr* attr,
                                                      uint32_t value) {
  return set_attribute(attr, &VerbsEthInit::sges, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_queue_id(doca_verbs_eth_rq_init_attr* attr,
                                                      uint16_t value) {
  return set_attribute(attr, &VerbsEthInit::queue_id, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_user_index(doca_verbs_eth_rq_init_attr* attr,
                                                        uint32_t value) {
  return set_attribute(attr, &VerbsEthInit::user_index, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_ts_source_type(doca_verbs_eth_rq_init_attr* attr,
                                                            uint8_t value) {
  return set_attribute(attr, &VerbsEthInit::timestamps, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_cq(doca_verbs_eth_rq_init_attr* attr,
                                                doca_verbs_cq* value) {
  return set_attribute(attr, &VerbsEthInit::cq, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_external_datapath_en(doca_verbs_eth_rq_init_attr* attr,
                                                                  uint8_t value) {
  return set_attribute(attr, &VerbsEthInit::external, value);
}

doca_error_t doca_verbs_eth_rq_init_attr_set_dpa(doca_verbs_eth_rq_init_attr* attr, doca_dpa* dpa) {
  return guarded([&] {
    live(attr);
    live(dpa).running();
  });
}

doca_error_t doca_verbs_eth_rq_init_attr_set_dpa_completion(doca_verbs_eth_rq_init_attr* attr,
                                                            doca_dpa_completion* dpa_completion) {
  return guarded([&] {
    live(attr).completions = doca::completion_queue_of(live(dpa_completion));
    live(attr).owner = dpa_completion;
  });
}

doca_error_t doca_verbs_eth_rq_create(doca_verbs_context* context,
                                      doca_verbs_eth_rq_init_attr* attr, doca_verbs_eth_rq** rq) {
  return guarded([&] {
    auto*& result = required(rq);
    result = new doca::VerbsEthRq(live(context), live(attr));
  });
}

doca_error_t doca_verbs_eth_rq_destroy(doca_verbs_eth_rq* rq) {
  return guarded([&] { delete &live(rq); });
}

uint32_t doca_verbs_eth_rq_get_rqn(const doca_verbs_eth_rq* rq) {
  return guarded_value(0U, [&] { return live(rq).qp().queue().number(); });
}

doca_error_t doca_verbs_eth_rq_get_dpa_handle(doca_verbs_eth_rq* rq, doca_dpa* dpa,
                                              doca_dpa_dev_verbs_eth_rq_t* dpa_handle) {
  return guarded([&] { required(dpa_handle) = doca::device_handle(live(rq), live(dpa)); });
}

int doca_verbs_bridge_eth_sq_post_send(doca_verbs_eth_sq* sq, ibv_send_wr* wr,
                                       ibv_send_wr** bad_wr) {
  const auto add = [&](nic::HostQp::Batch& batch, const ibv_send_wr& each) {
    std::vector<u8> inline_data;
    nic::SendRequest request = runtime::request_of(each, inline_data);
    request.flags = runtime::wqe_flags(each.send_flags, false);
    request.ethernet = &live(sq).offloads;
    return runtime::add_request(live(sq).qp().host(), batch, each.wr_id, request);
  };
  return runtime::post_sends(wr, bad_wr, [&]() -> auto& { return live(sq).qp().host(); }, add);
}

int doca_verbs_bridge_eth_rq_post_recv(doca_verbs_eth_rq* rq, ibv_recv_wr* wr,
                                       ibv_recv_wr** bad_wr) {
  return runtime::post_receives(
      wr, bad_wr, [&](u64 id, auto sges) { return live(rq).qp().host().post_receive(id, sges); });
}
