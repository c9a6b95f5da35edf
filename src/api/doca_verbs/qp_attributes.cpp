// What a queue pair is connected with.
#include "doca/memory/umem.h"
#include "doca/verbs/attributes.h"
#include "doca/verbs/context.h"
#include "runtime/attributes.h"

using namespace softdpa;
using doca::VerbsAddress;
using doca::VerbsQpAttributes;

doca_error_t doca_verbs_ah_attr_create(doca_verbs_context* context, doca_verbs_ah_attr** attr) {
  return guarded([&] {
    live(context);
    doca_verbs_ah_attr*& result = required(attr);
    result = new doca_verbs_ah_attr;
  });
}

doca_error_t doca_verbs_ah_attr_destroy(doca_verbs_ah_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_verbs_ah_attr_set_gid(doca_verbs_ah_attr* attr, doca_verbs_gid value) {
  return set_attribute(attr, &VerbsAddress::gid, value);
}

doca_verbs_gid doca_verbs_ah_attr_get_gid(const doca_verbs_ah_attr* attr) {
  return attribute(attr, &VerbsAddress::gid);
}

doca_error_t doca_verbs_ah_attr_set_addr_type(doca_verbs_ah_attr* attr,
                                              doca_verbs_addr_type value) {
  return set_attribute(attr, &VerbsAddress::type, value);
}

doca_verbs_addr_type doca_verbs_ah_attr_get_addr_type(const doca_verbs_ah_attr* attr) {
  return attribute(attr, &VerbsAddress::type);
}

doca_error_t doca_verbs_ah_attr_set_sgid_index(doca_verbs_ah_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsAddress::gid_index, value);
}

uint8_t doca_verbs_ah_attr_get_sgid_index(const doca_verbs_ah_attr* attr) {
  return attribute(attr, &VerbsAddress::gid_index);
}

doca_error_t doca_verbs_ah_attr_set_hop_limit(doca_verbs_ah_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsAddress::hop_limit, value);
}

uint8_t doca_verbs_ah_attr_get_hop_limit(const doca_verbs_ah_attr* attr) {
  return attribute(attr, &VerbsAddress::hop_limit);
}

doca_error_t doca_verbs_ah_attr_set_traffic_class(doca_verbs_ah_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsAddress::traffic_class, value);
}

uint8_t doca_verbs_ah_attr_get_traffic_class(const doca_verbs_ah_attr* attr) {
  return attribute(attr, &VerbsAddress::traffic_class);
}

doca_error_t doca_verbs_ah_attr_set_dlid(doca_verbs_ah_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsAddress::lid, value);
}

uint32_t doca_verbs_ah_attr_get_dlid(const doca_verbs_ah_attr* attr) {
  return attribute(attr, &VerbsAddress::lid);
}

doca_error_t doca_verbs_ah_attr_set_sl(doca_verbs_ah_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsAddress::service_level, value);
}

uint8_t doca_verbs_ah_attr_get_sl(const doca_verbs_ah_attr* attr) {
  return attribute(attr, &VerbsAddress::service_level);
}

doca_error_t doca_verbs_qp_attr_create(doca_verbs_qp_attr** attr) {
  return create_attributes(attr);
}

doca_error_t doca_verbs_qp_attr_destroy(doca_verbs_qp_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_verbs_qp_attr_set_next_state(doca_verbs_qp_attr* attr,
                                               doca_verbs_qp_state value) {
  return set_attribute(attr, &VerbsQpAttributes::next_state, value);
}

doca_verbs_qp_state doca_verbs_qp_attr_get_next_state(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::next_state);
}

doca_error_t doca_verbs_qp_attr_set_current_state(doca_verbs_qp_attr* attr,
                                                  doca_verbs_qp_state value) {
  return set_attribute(attr, &VerbsQpAttributes::current_state, value);
}

doca_verbs_qp_state doca_verbs_qp_attr_get_current_state(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::current_state);
}

doca_error_t doca_verbs_qp_attr_set_allow_remote_write(doca_verbs_qp_attr* attr, int value) {
  return set_attribute(attr, &VerbsQpAttributes::remote_write, value);
}

int doca_verbs_qp_attr_get_allow_remote_write(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::remote_write);
}

doca_error_t doca_verbs_qp_attr_set_allow_remote_read(doca_verbs_qp_attr* attr, int value) {
  return set_attribute(attr, &VerbsQpAttributes::remote_read, value);
}

int doca_verbs_qp_attr_get_allow_remote_read(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::remote_read);
}

doca_error_t doca_verbs_qp_attr_set_atomic_mode(doca_verbs_qp_attr* attr,
                                                doca_verbs_qp_atomic_mode value) {
  return set_attribute(attr, &VerbsQpAttributes::atomic_mode, value);
}

doca_verbs_qp_atomic_mode doca_verbs_qp_attr_get_atomic_mode(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::atomic_mode);
}

doca_error_t doca_verbs_qp_attr_set_pkey_index(doca_verbs_qp_attr* attr, uint16_t value) {
  return set_attribute(attr, &VerbsQpAttributes::pkey_index, value);
}

uint16_t doca_verbs_qp_attr_get_pkey_index(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::pkey_index);
}

doca_error_t doca_verbs_qp_attr_set_port_num(doca_verbs_qp_attr* attr, uint16_t value) {
  return set_attribute(attr, &VerbsQpAttributes::port, value);
}

uint16_t doca_verbs_qp_attr_get_port_num(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::port);
}

doca_error_t doca_verbs_qp_attr_set_path_mtu(doca_verbs_qp_attr* attr, doca_mtu_size value) {
  return set_attribute(attr, &VerbsQpAttributes::mtu, value);
}

doca_mtu_size doca_verbs_qp_attr_get_path_mtu(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::mtu);
}

doca_error_t doca_verbs_qp_attr_set_dest_qp_num(doca_verbs_qp_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsQpAttributes::peer_qp, value);
}

uint32_t doca_verbs_qp_attr_get_dest_qp_num(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::peer_qp);
}

doca_error_t doca_verbs_qp_attr_set_rq_psn(doca_verbs_qp_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsQpAttributes::receive_psn, value);
}

uint32_t doca_verbs_qp_attr_get_rq_psn(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::receive_psn);
}

doca_error_t doca_verbs_qp_attr_set_sq_psn(doca_verbs_qp_attr* attr, uint32_t value) {
  return set_attribute(attr, &VerbsQpAttributes::send_psn, value);
}

uint32_t doca_verbs_qp_attr_get_sq_psn(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::send_psn);
}

doca_error_t doca_verbs_qp_attr_set_ah_attr(doca_verbs_qp_attr* attr, doca_verbs_ah_attr* value) {
  return set_attribute(attr, &VerbsQpAttributes::address, value);
}

doca_verbs_ah_attr* doca_verbs_qp_attr_get_ah_attr(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::address);
}

doca_error_t doca_verbs_qp_attr_set_min_rnr_timer(doca_verbs_qp_attr* attr, uint16_t value) {
  return set_attribute(attr, &VerbsQpAttributes::not_ready_timer, value);
}

uint16_t doca_verbs_qp_attr_get_min_rnr_timer(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::not_ready_timer);
}

doca_error_t doca_verbs_qp_attr_set_ack_timeout(doca_verbs_qp_attr* attr, uint16_t value) {
  return set_attribute(attr, &VerbsQpAttributes::timeout, value);
}

uint16_t doca_verbs_qp_attr_get_ack_timeout(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::timeout);
}

doca_error_t doca_verbs_qp_attr_set_retry_cnt(doca_verbs_qp_attr* attr, uint16_t value) {
  return set_attribute(attr, &VerbsQpAttributes::retries, value);
}

uint16_t doca_verbs_qp_attr_get_retry_cnt(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::retries);
}

doca_error_t doca_verbs_qp_attr_set_rnr_retry(doca_verbs_qp_attr* attr, uint16_t value) {
  return set_attribute(attr, &VerbsQpAttributes::not_ready_retries, value);
}

uint16_t doca_verbs_qp_attr_get_rnr_retry(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::not_ready_retries);
}

doca_error_t doca_verbs_qp_attr_set_max_rd_atomic(doca_verbs_qp_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsQpAttributes::fetches, value);
}

uint8_t doca_verbs_qp_attr_get_max_rd_atomic(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::fetches);
}

doca_error_t doca_verbs_qp_attr_set_max_dest_rd_atomic(doca_verbs_qp_attr* attr, uint8_t value) {
  return set_attribute(attr, &VerbsQpAttributes::served_fetches, value);
}

uint8_t doca_verbs_qp_attr_get_max_dest_rd_atomic(const doca_verbs_qp_attr* attr) {
  return attribute(attr, &VerbsQpAttributes::served_fetches);
}
