#include "roce/wire.h"

#include <isa-l/crc.h>

#include "base/endian.h"
#include "roce/transport_headers.h"

namespace softdpa::roce {
namespace {

constexpr u32 ipv6_size = sizeof(Grh);
constexpr u8 udp_protocol = 17;
constexpr Gid ipv4_prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

u16 udp_length(const Packet& packet) {
  return udp_size + TransportHeaders(packet).bytes().size() + packet.length + padding_of(packet) +
         crc_size;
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
    ip[6] = 0x40;  // Do not fragment.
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

  const size_t ip_start = out.size();
  const Grh grh = make_grh(route, packet);
  append(out, std::span(grh).last(ipv4 ? ipv4_size : ipv6_size));
  append_u16(out, 0xc000 | (packet.source_qp ^ packet.dest_qp));  // Entropy, fixed for a flow.
  append_u16(out, udp_port);
  append_u16(out, udp_length(packet));
  append_u16(out, 0);  // No checksum.
  append(out, TransportHeaders(packet).bytes());
  out.insert(out.end(), payload, payload + packet.length);
  out.resize(out.size() + padding_of(packet));

  const u32 crc = invariant_crc(std::span(out).subspan(ip_start));
  for (u32 shift = 0; shift < 32; shift += 8) out.push_back(crc >> shift);
}

u32 invariant_crc(std::span<const u8> ip_packet) {
  // Ones stand for InfiniBand's local route header, and for every field that a router may change.
  std::array<u8, 8 + ipv6_size + udp_size + bth_size> masked;
  masked.fill(0xff);
  const bool ipv4 = ip_packet[0] >> 4 == 4;
  const u32 headers = (ipv4 ? ipv4_size : ipv6_size) + udp_size + bth_size;
  u8* const ip = &masked[8];
  std::copy_n(ip_packet.begin(), headers, ip);
  if (ipv4) {
    ip[1] = ip[8] = ip[10] = ip[11] = 0xff;
  } else {
    ip[0] |= 0x0f;
    ip[1] = ip[2] = ip[3] = ip[7] = 0xff;
  }
  u8* const bth = ip + headers - bth_size;
  bth[-2] = bth[-1] = bth[4] = 0xff;

  const std::span rest = ip_packet.subspan(headers);
  return crc32_gzip_refl(crc32_gzip_refl(0, masked.data(), 8 + headers), rest.data(), rest.size());
}

}  // namespace softdpa::roce
