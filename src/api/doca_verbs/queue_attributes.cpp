// What completion queues and shared receive queues are made from.
#include "doca/memory/umem.h"
#include "doca/verbs/attributes.h"
#include "runtime/attributes.h"

using namespace softdpa;
using doca::VerbsCqInit;
using doca::VerbsSrqInit;

doca_error_t doca_verbs_cq_attr_create(doca_verbs_cq_attr** attr) {
  return create_attributes(attr);
}

doca_error_t doca_verbs_cq_attr_destroy(doca_verbs_cq_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_verbs_cq_attr_set_cq_size(doca_verbs_cq_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsCqInit::size, value);
}

uint32_t doca_verbs_cq_attr_get_cq_size(const doca_verbs_cq_attr* attr) {
  return attribute(attr, &VerbsCqInit::size);
}

doca_error_t doca_verbs_cq_attr_set_entry_size(doca_verbs_cq_attr* attr,
                                               doca_verbs_cq_entry_size value) {
  return set_attribute(attr, &VerbsCqInit::entry_size, value);
}

doca_verbs_cq_entry_size doca_verbs_cq_attr_get_entry_size(const doca_verbs_cq_attr* attr) {
  return attribute(attr, &VerbsCqInit::entry_size);
}

doca_error_t doca_verbs_cq_attr_set_cq_context(doca_verbs_cq_attr* attr, void* value) {
  return set_attribute(attr, &VerbsCqInit::user_context, value);
}

void* doca_verbs_cq_attr_get_cq_context(const doca_verbs_cq_attr* attr) {
  return attribute(attr, &VerbsCqInit::user_context);
}

doca_error_t doca_verbs_cq_attr_set_comp_channel(doca_verbs_cq_attr* attr,
                                                 doca_verbs_comp_channel* value) {
  return set_attribute(attr, &VerbsCqInit::channel, value);
}

doca_verbs_comp_channel* doca_verbs_cq_attr_get_comp_channel(const doca_verbs_cq_attr* attr) {
  return attribute(attr, &VerbsCqInit::channel);
}

doca_error_t doca_verbs_cq_attr_set_cq_overrun(doca_verbs_cq_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsCqInit::ignore_overrun, value);
}

uint8_t doca_verbs_cq_attr_get_cq_overrun(const doca_verbs_cq_attr* attr) {
  return attribute(attr, &VerbsCqInit::ignore_overrun);
}

doca_error_t doca_verbs_cq_attr_set_external_datapath_en(doca_verbs_cq_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsCqInit::external, value);
}

uint8_t doca_verbs_cq_attr_get_external_datapath_en(const doca_verbs_cq_attr* attr) {
  return attribute(attr, &VerbsCqInit::external);
}

doca_error_t doca_verbs_cq_attr_set_external_uar(doca_verbs_cq_attr* attr, doca_uar* value) {
  return set_attribute(attr, &VerbsCqInit::uar, value);
}

doca_uar* doca_verbs_cq_attr_get_external_uar(const doca_verbs_cq_attr* attr) {
  return attribute(attr, &VerbsCqInit::uar);
}

doca_error_t doca_verbs_cq_attr_set_external_umem(doca_verbs_cq_attr* attr, doca_umem* umem,
                                                  uint64_t offset) {
  return guarded([&] { live(attr).memory.entries = {&live(umem), offset}; });
}

doca_error_t doca_verbs_cq_attr_set_external_dbr_umem(doca_verbs_cq_attr* attr, doca_umem* umem,
                                                      uint64_t offset) {
  return guarded([&] { live(attr).memory.doorbell = {&live(umem), offset}; });
}

doca_error_t doca_verbs_srq_init_attr_create(doca_verbs_srq_init_attr** attr) {
  return create_attributes(attr);
}

doca_error_t doca_verbs_srq_init_attr_destroy(doca_verbs_srq_init_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_verbs_srq_init_attr_set_pd(doca_verbs_srq_init_attr* attr, doca_verbs_pd* value) {
  return set_attribute(attr, &VerbsSrqInit::pd, value);
}

doca_verbs_pd* doca_verbs_srq_init_attr_get_pd(const doca_verbs_srq_init_attr* attr) {
  return attribute(attr, &VerbsSrqInit::pd);
}

doca_error_t doca_verbs_srq_init_attr_set_srq_wr(doca_verbs_srq_init_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsSrqInit::receives, value);
}

uint32_t doca_verbs_srq_init_attr_get_srq_wr(const doca_verbs_srq_init_attr* attr) {
  return attribute(attr, &VerbsSrqInit::receives);
}

doca_error_t doca_verbs_srq_init_attr_set_receive_max_sges(doca_verbs_srq_init_attr* attr,
                                                           uint32_t value) {
  return set_attribute(attr, &VerbsSrqInit::sges, value);
}

uint32_t doca_verbs_srq_init_attr_get_receive_max_sges(const doca_verbs_srq_init_attr* attr) {
  return attribute(attr, &VerbsSrqInit::sges);
}

doca_error_t doca_verbs_srq_init_attr_set_type(doca_verbs_srq_init_attr* attr,
                                               doca_verbs_srq_type value) {
  return set_attribute(attr, &VerbsSrqInit::type, value);
}

doca_verbs_srq_type doca_verbs_srq_init_attr_get_type(const doca_verbs_srq_init_attr* attr) {
  return attribute(attr, &VerbsSrqInit::type);
}

doca_error_t doca_verbs_srq_init_attr_set_external_datapath_en(doca_verbs_srq_init_attr* attr,
                                                               uint8_t value) {
  return set_attribute(attr, &VerbsSrqInit::external, value);
}

uint8_t doca_verbs_srq_init_attr_get_external_datapath_en(const doca_verbs_srq_init_attr* attr) {
  return attribute(attr, &VerbsSrqInit::external);
}

doca_error_t doca_verbs_srq_init_attr_set_external_umem(doca_verbs_srq_init_attr* attr,
                                                        doca_umem* umem, uint64_t offset) {
  return guarded([&] { live(attr).memory.entries = {&live(umem), offset}; });
}

doca_error_t doca_verbs_srq_init_attr_set_external_dbr_umem(doca_verbs_srq_init_attr* attr,
                                                            doca_umem* umem, uint64_t offset) {
  return guarded([&] { live(attr).memory.doorbell = {&live(umem), offset}; });
}
