// What a queue pair is made from.
#include "doca/memory/umem.h"
#include "doca/verbs/attributes.h"
#include "runtime/attributes.h"

using namespace softdpa;
using doca::VerbsQpInit;

doca_error_t doca_verbs_qp_init_attr_create(doca_verbs_qp_init_attr** attr) {
  return create_attributes(attr);
}

doca_error_t doca_verbs_qp_init_attr_destroy(doca_verbs_qp_init_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_verbs_qp_init_attr_set_pd(doca_verbs_qp_init_attr* attr, doca_verbs_pd* value) {
  return set_attribute(attr, &VerbsQpInit::pd, value);
}

doca_verbs_pd* doca_verbs_qp_init_attr_get_pd(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::pd);
}

doca_error_t doca_verbs_qp_init_attr_set_qp_type(doca_verbs_qp_init_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsQpInit::type, value);
}

uint32_t doca_verbs_qp_init_attr_get_qp_type(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::type);
}

doca_error_t doca_verbs_qp_init_attr_set_send_cq(doca_verbs_qp_init_attr* attr,
                                                 doca_verbs_cq* value) {
  return set_attribute(attr, &VerbsQpInit::send_cq, value);
}

doca_verbs_cq* doca_verbs_qp_init_attr_get_send_cq(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::send_cq);
}

doca_error_t doca_verbs_qp_init_attr_set_receive_cq(doca_verbs_qp_init_attr* attr,
                                                    doca_verbs_cq* value) {
  return set_attribute(attr, &VerbsQpInit::receive_cq, value);
}

doca_verbs_cq* doca_verbs_qp_init_attr_get_receive_cq(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::receive_cq);
}

doca_error_t doca_verbs_qp_init_attr_set_srq(doca_verbs_qp_init_attr* attr, doca_verbs_srq* value) {
  return set_attribute(attr, &VerbsQpInit::srq, value);
}

doca_verbs_srq* doca_verbs_qp_init_attr_get_srq(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::srq);
}

doca_error_t doca_verbs_qp_init_attr_set_sq_wr(doca_verbs_qp_init_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsQpInit::sends, value);
}

uint32_t doca_verbs_qp_init_attr_get_sq_wr(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::sends);
}

doca_error_t doca_verbs_qp_init_attr_set_rq_wr(doca_verbs_qp_init_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsQpInit::receives, value);
}

uint32_t doca_verbs_qp_init_attr_get_rq_wr(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::receives);
}

doca_error_t doca_verbs_qp_init_attr_set_send_max_sges(doca_verbs_qp_init_attr* attr,
                                                       uint32_t value) {
  return set_attribute(attr, &VerbsQpInit::send_sges, value);
}

uint32_t doca_verbs_qp_init_attr_get_send_max_sges(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::send_sges);
}

doca_error_t doca_verbs_qp_init_attr_set_receive_max_sges(doca_verbs_qp_init_attr* attr,
                                                          uint32_t value) {
  return set_attribute(attr, &VerbsQpInit::receive_sges, value);
}

uint32_t doca_verbs_qp_init_attr_get_receive_max_sges(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::receive_sges);
}

doca_error_t doca_verbs_qp_init_attr_set_max_inline_data(doca_verbs_qp_init_attr* attr,
                                                         uint32_t value) {
  return set_attribute(attr, &VerbsQpInit::inline_bytes, value);
}

uint32_t doca_verbs_qp_init_attr_get_max_inline_data(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::inline_bytes);
}

doca_error_t doca_verbs_qp_init_attr_set_sq_sig_all(doca_verbs_qp_init_attr* attr, int value) {
  return set_attribute(attr, &VerbsQpInit::signal_all, value);
}

int doca_verbs_qp_init_attr_get_sq_sig_all(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::signal_all);
}

doca_error_t doca_verbs_qp_init_attr_set_user_index(doca_verbs_qp_init_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsQpInit::user_index, value);
}

uint32_t doca_verbs_qp_init_attr_get_user_index(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::user_index);
}

doca_error_t doca_verbs_qp_init_attr_set_qp_context(doca_verbs_qp_init_attr* attr, void* value) {
  return set_attribute(attr, &VerbsQpInit::user_context, value);
}

void* doca_verbs_qp_init_attr_get_qp_context(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::user_context);
}

doca_error_t doca_verbs_qp_init_attr_set_core_direct_master(doca_verbs_qp_init_attr* attr,
                                                            uint8_t value) {
  return set_attribute(attr, &VerbsQpInit::waits, value);
}

uint8_t doca_verbs_qp_init_attr_get_core_direct_master(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::waits);
}

doca_error_t doca_verbs_qp_init_attr_set_external_datapath_en(doca_verbs_qp_init_attr* attr,
                                                              uint8_t value) {
  return set_attribute(attr, &VerbsQpInit::external, value);
}

uint8_t doca_verbs_qp_init_attr_get_external_datapath_en(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::external);
}

doca_error_t doca_verbs_qp_init_attr_set_external_uar(doca_verbs_qp_init_attr* attr,
                                                      doca_uar* value) {
  return set_attribute(attr, &VerbsQpInit::uar, value);
}

doca_uar* doca_verbs_qp_init_attr_get_external_uar(const doca_verbs_qp_init_attr* attr) {
  return attribute(attr, &VerbsQpInit::uar);
}

doca_error_t doca_verbs_qp_init_attr_set_external_umem(doca_verbs_qp_init_attr* attr,
                                                       doca_umem* umem, uint64_t offset) {
  return guarded([&] { live(attr).memory.entries = {&live(umem), offset}; });
}

doca_error_t doca_verbs_qp_init_attr_set_external_dbr_umem(doca_verbs_qp_init_attr* attr,
                                                           doca_umem* umem, uint64_t offset) {
  return guarded([&] { live(attr).memory.doorbell = {&live(umem), offset}; });
}
