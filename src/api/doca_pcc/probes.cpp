#include <doca_pcc.h>

#include "doca/pcc.h"
#include "runtime/doca_guard.h"
#include "time_source.h"

using namespace softdpa;

namespace {

u8 checked_gns(u8 bits) {
  if (bits > 0xf) fail(Status::invalid_value, "a namespace has 4 bits, and {:#x} has more", bits);
  return bits;
}

/// A bit for each namespace that does not match.
u16 all_but(u8 mask, u8 value) {
  u16 caught = 0;
  for (u32 gns = 0; gns < 16; ++gns) {
    if (mask == 0 || (gns & mask) != (value & mask)) caught |= 1 << gns;
  }
  return caught;
}

}  // namespace

doca_error_t doca_pcc_set_ccmad_probe_packet_format(doca_pcc* pcc, uint32_t probe_format_slot) {
  return guarded([&] { live(pcc).set_probe_format(probe_format_slot, pcc::ProbeFormat::ccmad); });
}

doca_error_t doca_pcc_set_ifa1_probe_packet_format(doca_pcc* pcc, uint32_t probe_format_slot) {
  return guarded([&] { live(pcc).set_probe_format(probe_format_slot, pcc::ProbeFormat::ifa1); });
}

doca_error_t doca_pcc_set_ifa2_probe_packet_format(doca_pcc* pcc, uint32_t probe_format_slot) {
  return guarded([&] { live(pcc).set_probe_format(probe_format_slot, pcc::ProbeFormat::ifa2); });
}

doca_error_t doca_pcc_rp_set_ccmad_remote_sw_handler(doca_pcc* pcc, uint32_t probe_format_slot,
                                                     bool remote_sw_handler) {
  return guarded([&] {
    live(pcc)
        .probe(probe_format_slot, pcc::ProbeFormat::ccmad, pcc::Role::reaction)
        .remote_handler = remote_sw_handler;
  });
}

doca_error_t doca_pcc_rp_set_ccmad_custom_header_size(doca_pcc* pcc, uint32_t probe_format_slot,
                                                      uint8_t size_in_dwords) {
  return guarded([&] { live(pcc).set_custom_header(probe_format_slot, size_in_dwords); });
}

doca_error_t doca_pcc_rp_set_ccmad_custom_header_location(
    doca_pcc* pcc, uint32_t probe_format_slot, doca_pcc_ccmad_custom_header_loc_t location) {
  return guarded([&] {
    live(pcc).probe(probe_format_slot, pcc::ProbeFormat::ccmad, pcc::Role::reaction);
    if (location != DOCA_PCC_CCMAD_CUSTOM_HEADER_LOCATION_MAD_PAYLOAD)
      fail(Status::invalid_value, "a custom header can only be in the MAD's payload");
  });
}

doca_error_t doca_pcc_set_ifa1_probe_marker(doca_pcc* pcc, uint32_t probe_format_slot,
                                            uint64_t probe_marker) {
  return guarded([&] {
    if (probe_marker >> 63 == 0) fail(Status::invalid_value, "the top bit of a marker must be 1");
    live(pcc).probe(probe_format_slot, pcc::ProbeFormat::ifa1).marker = probe_marker;
  });
}

doca_error_t doca_pcc_rp_set_ifa2_gns(doca_pcc* pcc, uint32_t probe_format_slot, uint8_t gns) {
  return guarded([&] {
    live(pcc).probe(probe_format_slot, pcc::ProbeFormat::ifa2, pcc::Role::reaction).gns =
        checked_gns(gns);
  });
}

doca_error_t doca_pcc_rp_set_ifa2_hop_limit(doca_pcc* pcc, uint32_t probe_format_slot,
                                            uint8_t hop_limit) {
  return guarded([&] {
    live(pcc).probe(probe_format_slot, pcc::ProbeFormat::ifa2, pcc::Role::reaction).hop_limit =
        hop_limit;
  });
}

doca_error_t doca_pcc_np_set_ifa2_gns_ignore(doca_pcc* pcc, uint32_t probe_format_slot,
                                             uint8_t ignore_mask, uint8_t ignore_value) {
  return guarded([&] {
    live(pcc).probe(probe_format_slot, pcc::ProbeFormat::ifa2, pcc::Role::notification).caught_gns =
        all_but(checked_gns(ignore_mask), checked_gns(ignore_value));
  });
}

doca_error_t doca_pcc_np_set_ifa2_gns_bitmap_mask_sel(doca_pcc* pcc, uint32_t probe_format_slot,
                                                      uint16_t gns_bitmap_sel_mask) {
  return guarded([&] {
    live(pcc).probe(probe_format_slot, pcc::ProbeFormat::ifa2, pcc::Role::notification).caught_gns =
        gns_bitmap_sel_mask;
  });
}

doca_error_t doca_pcc_np_set_resp_l3_ttl(doca_pcc* pcc, uint8_t ttl) {
  return guarded([&] {
    live(pcc).configure(pcc::Role::notification);
    if (ttl == 0) fail(Status::invalid_value, "a response with a TTL of 0 would never leave");
  });
}

doca_error_t doca_pcc_np_set_ts_source(doca_pcc* pcc, doca_pcc_np_ts_source_t ts_source) {
  return guarded([&] { live(pcc).set_real_time(is_real_time(ts_source)); });
}

doca_error_t doca_pcc_np_set_resp_ts_size(doca_pcc* pcc, uint32_t size_in_bits) {
  return guarded([&] { live(pcc).set_stamp_bits(size_in_bits); });
}

doca_error_t doca_pcc_np_set_resp_ts_resolution(doca_pcc* pcc, uint32_t shift) {
  return guarded([&] {
    if (shift > 15)
      fail(Status::invalid_value, "a stamp is shifted by at most 15 bits, not {}", shift);
    live(pcc).configure(pcc::Role::notification).stamp_shift = shift;
  });
}
