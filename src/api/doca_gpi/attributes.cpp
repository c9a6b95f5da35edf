#include <doca_gpi.h>

#include "doca/gpi/attributes.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_gpi_domain_attr_create(doca_gpi_domain_attr** attr) {
  return guarded([&] {
    auto*& result = required(attr);
    result = new doca_gpi_domain_attr;
  });
}

doca_error_t doca_gpi_domain_attr_destroy(doca_gpi_domain_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_gpi_domain_attr_set_num_channels(doca_gpi_domain_attr* attr, uint32_t value) {
  return guarded([&] { live(attr).channels = value; });
}

doca_error_t doca_gpi_domain_attr_set_num_ep(doca_gpi_domain_attr* attr, uint32_t value) {
  return guarded([&] { live(attr).endpoints = value; });
}

doca_error_t doca_gpi_domain_attr_set_num_binds(doca_gpi_domain_attr* attr, uint32_t value) {
  return guarded([&] { live(attr).binds = value; });
}

doca_error_t doca_gpi_domain_attr_set_bind_size(doca_gpi_domain_attr* attr, uint64_t value) {
  return guarded([&] { live(attr).bind_size = value; });
}

doca_error_t doca_gpi_domain_attr_set_enable_ro(doca_gpi_domain_attr* attr, uint8_t value) {
  return guarded([&] { live(attr).relaxed_ordering = value; });
}

doca_error_t doca_gpi_channel_attr_create(doca_gpi_channel_attr** attr) {
  return guarded([&] {
    auto*& result = required(attr);
    result = new doca_gpi_channel_attr;
  });
}

doca_error_t doca_gpi_channel_attr_destroy(doca_gpi_channel_attr* attr) {
  return guarded([&] { delete &live(attr); });
}

doca_error_t doca_gpi_channel_attr_set_gpu_wqe_num(doca_gpi_channel_attr* attr, uint16_t value) {
  return guarded([&] { live(attr).ring_slots = value; });
}

doca_error_t doca_gpi_channel_attr_set_sq_wqe_num(doca_gpi_channel_attr* attr, uint16_t value) {
  return guarded([&] { live(attr).in_flight = value; });
}

doca_error_t doca_gpi_channel_attr_set_srq_wqe_num(doca_gpi_channel_attr* attr, uint16_t value) {
  return guarded([&] { live(attr).receives = value; });
}

doca_error_t doca_gpi_channel_attr_set_num_counters(doca_gpi_channel_attr* attr, uint16_t value) {
  return guarded([&] { live(attr).counters = value; });
}

doca_error_t doca_gpi_channel_attr_set_num_signals(doca_gpi_channel_attr* attr, uint16_t value) {
  return guarded([&] { live(attr).signals = value; });
}

doca_error_t doca_gpi_channel_attr_set_low_latency(doca_gpi_channel_attr* attr, uint8_t value) {
  return guarded([&] { live(attr).low_latency = value; });
}

doca_error_t doca_gpi_channel_attr_set_pending_credits_writeback_shift(doca_gpi_channel_attr* attr,
                                                                       uint8_t value) {
  return guarded([&] { live(attr).publish_shift = value; });
}

doca_error_t doca_gpi_channel_attr_set_srq_repost_mask(doca_gpi_channel_attr* attr,
                                                       uint16_t value) {
  return guarded([&] { live(attr).repost_mask = value; });
}
