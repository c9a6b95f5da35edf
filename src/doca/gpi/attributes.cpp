#include "doca/gpi/attributes.h"

namespace softdpa::doca {
namespace {

void check_attribute(std::string_view name, u64 value, u64 least, u64 most) {
  if (value < least || value > most)
    fail(Status::invalid_value, "the attribute {} is from {} to {}, not {}", name, least, most,
         value);
}

}  // namespace

GpiDomainAttributes checked(const GpiDomainAttributes& attributes) {
  check_attribute("num_channels", attributes.channels, 1, 256);
  check_attribute("num_ep", attributes.endpoints, 1, 4096);
  check_attribute("num_binds", attributes.binds, 1, 65535);
  check_attribute("bind_size", attributes.bind_size, 1, u64{1} << 62);
  return attributes;
}

GpiChannelAttributes checked(const GpiChannelAttributes& attributes) {
  check_attribute("gpu_wqe_num", attributes.ring_slots, 1, 32768);
  check_attribute("sq_wqe_num", attributes.in_flight, 1, 32768);
  check_attribute("srq_wqe_num", attributes.receives, 1, 32768);
  check_attribute("num_counters", attributes.counters, 0, 16384);
  check_attribute("num_signals", attributes.signals, 0, 16384);
  check_attribute("pending_credits_writeback_shift", attributes.publish_shift, 0, 15);
  return attributes;
}

}  // namespace softdpa::doca
