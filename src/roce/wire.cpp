#include "roce/wire.h"

#include "base/endian.h"
#include "roce/datagram.h"

namespace softdpa::roce {
namespace {

constexpr u32 ipv6_size = sizeof(Grh);
constexpr Gid ipv4_prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

u16 udp_length(const Packet& packet) {
  return udp_size + datagram_size(TransportHeaders(packet).bytes(), packet.length);
}

u16 ipv4_checksum(const u8* header) {
  u32 sum = 0;
  for (u32 i = 0; i < ipv4_size; i += 2) sum += load_big_endian<u16>(header + i);
  sum = (sum & 0xffff) + (sum >> 16);
  return ~(sum + (sum >> 16));
}

template <class Bytes>
void append(std::vector<u8>& out, const Bytes& bytes) {
  for (const u8 byte : bytes) out.push_back(byte);
}

void append_u16(std::vector<u8>& out, u16 value) {
  out.push_back(value >> 8);
  out.push_back(value);
}

}  // namespace

bool is_ipv4(const Gid& gid) {
  return std::equal(gid.begin(), gid.begin() + 12, ipv4_prefix.begin());
}

Grh make_grh(const Route& route, const Packet& packet) {
  return make_grh(route, udp_length(packet));
}

Grh make_grh(const Route& route, u16 udp_bytes) {
  Grh grh{};
  if (is_ipv4(route.destination)) {
    u8* const ip = &grh[ipv6_size - ipv4_size];
    ip[0] = 0x45;
    ip[1] = route.traffic_class;
    store_big_endian<u16>(ip + 2, ipv4_size + udp_bytes);
    store_big_endian(ip + 6, dont_fragment);
    ip[8] = route.hop_limit;
    ip[9] = udp_protocol;
    std::copy_n(&route.source[12], 4, ip + 12);
    std::copy_n(&route.destination[12], 4, ip + 16);
    store_big_endian(ip + 10, ipv4_checksum(ip));
  } else {
    store_big_endian<u32>(&grh[0], 6U << 28 | route.traffic_class << 20 | route.flow_label % MiB);
    store_big_endian(&grh[4], udp_bytes);
    grh[6] = udp_protocol;
    grh[7] = route.hop_limit;
    std::ranges::copy(route.source, &grh[8]);
    std::ranges::copy(route.destination, &grh[24]);
  }
  return grh;
}

std::optional<Route> parse_grh(const Grh& grh) {
  Route route;
  const u8* const ip = &grh[ipv6_size - ipv4_size];
  if (grh[0] >> 4 == 6) {
    const u32 word = load_big_endian<u32>(&grh[0]);
    route = {.flow_label = word & 0xfffff, .traffic_class = u8(word >> 20), .hop_limit = grh[7]};
    std::copy_n(&grh[8], 16, route.source.begin());
    std::copy_n(&grh[24], 16, route.destination.begin());
  } else if (ip[0] == 0x45 && ipv4_checksum(ip) == 0) {
    route = {ipv4_prefix, ipv4_prefix, 0, ip[1], ip[8]};
    std::copy_n(ip + 12, 4, &route.source[12]);
    std::copy_n(ip + 16, 4, &route.destination[12]);
  } else {
    return std::nullopt;
  }
  return route;
}

void append_frame(std::vector<u8>& out, const Mac& from, const Mac& to, const Route& route,
                  const Packet& packet, const u8* payload) {
  const bool ipv4 = is_ipv4(route.destination);
  append(out, to);
  append(out, from);
  append_u16(out, ipv4 ? 0x0800 : 0x86dd);

  const Grh grh = make_grh(route, packet);
  append(out, std::span(grh).last(ipv4 ? ipv4_size : ipv6_size));
  // Entropy, fixed for a flow.
  const Envelope envelope{route, u16(0xc000 | (packet.source_qp ^ packet.dest_qp))};
  append_u16(out, envelope.source_port);
  append_u16(out, udp_port);
  append_u16(out, udp_length(packet));
  append_u16(out, 0);  // No checksum.

  const TransportHeaders headers(packet);
  const size_t start = out.size();
  out.resize(start + datagram_size(headers.bytes(), packet.length));
  write_datagram(envelope, headers.bytes(), {payload, packet.length}, &out[start]);
}

}  // namespace softdpa::roce
