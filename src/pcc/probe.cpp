// The layouts follow the IFA draft (draft-kumar-ippm-ifa), the InfiniBand specification's MAD
// header, and what NVIDIA's samples read. Fields that none of those shows in use are zero.
#include "pcc/probe.h"

#include <algorithm>

#include "base/endian.h"
#include "roce/wire.h"

namespace softdpa::pcc {
namespace {

constexpr u8 udp_protocol = 17;
constexpr u8 ifa_protocol = 253;
constexpr u8 first_ttl = 64;
constexpr u32 ip_offset = 14;
constexpr u32 hop_bytes = 32;
constexpr u32 mad_payload_bytes = 232;
constexpr u64 ns_per_second = 1'000'000'000;

class FrameWriter {
 public:
  explicit FrameWriter(std::vector<u8>& bytes) : bytes_(bytes) { bytes_.clear(); }

  u32 size() const { return bytes_.size(); }
  void zeros(u32 count) { bytes_.resize(size() + count); }
  void copy(std::span<const u8> from) { bytes_.insert(bytes_.end(), from.begin(), from.end()); }

  template <class T>
  void put(u64 value) {
    zeros(sizeof(T));
    patch<T>(size() - sizeof(T), value);
  }
  template <class T>
  void patch(u32 offset, u64 value) {
    store_big_endian(&bytes_[offset], static_cast<T>(value));
  }

  u16 ip_checksum() const {
    u32 sum = 0;
    for (u32 i = 0; i < 20; i += 2) sum += load_big_endian<u16>(&bytes_[ip_offset + i]);
    sum = (sum & 0xffff) + (sum >> 16);
    return ~(sum + (sum >> 16));
  }

 private:
  std::vector<u8>& bytes_;
};

void write_hop(FrameWriter& out, const Hop& hop, u8 ttl) {
  // The sample reads the last byte of the ID as its low six bits above two for the port's type.
  const u8 type = std::min<u8>(port_type_of(hop.bits_per_second) / 2, 3);
  out.put<u32>((hop.device >> 6) << 8 | (hop.device & 0x3f) << 2 | type);
  out.put<u8>(0);
  out.put<u8>(hop.sent_bytes >> 32);
  out.put<u8>(ttl);
  out.put<u8>(0);
  // NVIDIA's switches put their mark, and the top half of the depth, in place of high seconds.
  out.put<u32>(0x8000'0000 | hop.queue_bytes >> 16);
  out.put<u16>(hop.arrival_ns / ns_per_second);
  out.put<u32>(hop.arrival_ns);
  out.put<u32>(hop.departure_ns);
  out.put<u16>(hop.queue_bytes);
  out.put<u16>(hop.ingress_port);
  out.put<u16>(hop.egress_port);
  out.put<u32>(hop.sent_bytes);
}

void write_hops(FrameWriter& out, const Probe& probe) {
  const u32 count = std::min<size_t>(probe.hops.size(), probe.hop_limit);
  if (probe.format == ProbeFormat::ifa1) out.put<u64>(probe.marker);
  out.put<u16>(0xff00);  // Every field is asked for, and no action.
  out.put<u8>(probe.hop_limit - count);
  out.put<u8>(std::min<u32>(count * hop_bytes / 4, 255));
  for (u32 i = count; i-- != 0;) write_hop(out, probe.hops[i], first_ttl - i);
}

/// A datagram to QP 1, in the class of congestion management.
void write_mad_headers(FrameWriter& out) {
  out.put<u32>(0x6400'ffff);
  out.put<u32>(1);
  out.put<u32>(0);
  out.put<u32>(0x8001'0000);
  out.put<u32>(1);
  out.put<u32>(0x0121'0201);
  out.zeros(20);
}

}  // namespace

void write_frame(const Probe& probe, Frame& frame) {
  const bool is_ifa2 = probe.format == ProbeFormat::ifa2;
  FrameWriter out(frame.bytes);
  out.copy(card::mac_of(probe.destination));
  out.copy(card::mac_of(probe.source));
  out.put<u16>(0x0800);

  frame.ttl = first_ttl - std::min<size_t>(probe.hops.size(), first_ttl - 1);
  out.put<u64>(0x4500'0000'0000'4000);
  out.put<u8>(frame.ttl);
  out.put<u8>(is_ifa2 ? ifa_protocol : udp_protocol);
  out.put<u16>(0);
  out.copy(probe.source);
  out.copy(probe.destination);
  if (is_ifa2) out.put<u32>((0x20U | (probe.gns & 0xf)) << 24 | udp_protocol << 16 | 0xff);

  frame.l4_offset = out.size();
  out.put<u32>(u32{0xc000} << 16 | roce::udp_port);
  out.put<u32>(0);
  if (probe.format != ProbeFormat::ccmad) write_hops(out, probe);
  write_mad_headers(out);

  frame.payload_offset = out.size();
  out.put<u32>(probe.sent_ns);
  for (const u32 word : probe.custom_header) out.put<u32>(word);
  out.zeros(frame.payload_offset + mad_payload_bytes - out.size());

  out.patch<u16>(frame.l4_offset + 4, out.size() - frame.l4_offset);
  out.patch<u16>(ip_offset + 2, out.size() - ip_offset);
  out.patch<u16>(ip_offset + 10, out.ip_checksum());
}

Response stamp_response(u32 sent_ns, u32 arrival_ns, u32 reply_ns) {
  Response response;
  store_big_endian(&response[0], sent_ns);
  store_big_endian(&response[4], arrival_ns);
  store_big_endian(&response[8], reply_ns);
  return response;
}

u8 port_type_of(u64 bits_per_second) {
  constexpr std::array<u64, 6> gbps = {25, 40, 50, 100, 200, 400};
  return std::ranges::count_if(gbps,
                               [&](u64 top) { return bits_per_second > top * ns_per_second; });
}

}  // namespace softdpa::pcc
