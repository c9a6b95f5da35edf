#include "roce/datagram.h"

#include <cstring>

#include "base/endian.h"
#include "roce/crc.h"

namespace softdpa::roce {
namespace {

/// The CRC up to the end of `headers`, which start a datagram of `size` bytes. Ones stand for
/// InfiniBand's local route header, and for every field that a router may change.
u32 crc_of_start(const Envelope& envelope, std::span<const u8> headers, u32 size) {
  constexpr u32 local_route_size = 8;
  std::array<u8, local_route_size + sizeof(Grh) + udp_size + max_headers_size> masked;
  masked.fill(0xff);
  const Route& route = envelope.route;
  const bool ipv4 = is_ipv4(route.destination);
  u8* const ip = &masked[local_route_size];
  if (ipv4) {
    ip[0] = 0x45;
    store_big_endian<u16>(ip + 2, ipv4_size + udp_size + size);
    store_big_endian(ip + 4, envelope.identification);
    store_big_endian(ip + 6, dont_fragment);
    ip[9] = udp_protocol;
    std::memcpy(ip + 12, &route.source[12], 4);
    std::memcpy(ip + 16, &route.destination[12], 4);
  } else {
    ip[0] = 0x6f;
    store_big_endian<u16>(ip + 4, udp_size + size);
    ip[6] = udp_protocol;
    std::memcpy(ip + 8, route.source.data(), sizeof(Gid));
    std::memcpy(ip + 24, route.destination.data(), sizeof(Gid));
  }
  u8* const udp = ip + (ipv4 ? ipv4_size : sizeof(Grh));
  store_big_endian(udp, envelope.source_port);
  store_big_endian(udp + 2, udp_port);
  store_big_endian<u16>(udp + 4, udp_size + size);
  const u8* const end = std::ranges::copy(headers, udp + udp_size).out;
  udp[udp_size + 4] = 0xff;
  return extend_crc(0, {masked.data(), end});
}

}  // namespace

void write_datagram(const Envelope& envelope, std::span<const u8> headers,
                    std::span<const u8> payload, u8* to) {
  u32 crc = crc_of_start(envelope, headers, datagram_size(headers, payload.size()));
  to = std::ranges::copy(headers, to).out;
  crc = copy_and_extend_crc(crc, payload, to);
  to += payload.size();
  store_big_endian<u32>(to, 0);
  const std::span<const u8> padding(to, -payload.size() % 4);
  store_big_endian(to + padding.size(), __builtin_bswap32(extend_crc(crc, padding)));
}

bool has_valid_crc(const Envelope& envelope, std::span<const u8> datagram) {
  if (datagram.size() < bth_size + crc_size || datagram.size() > UINT16_MAX) return false;
  const std::span covered = datagram.first(datagram.size() - crc_size);
  // A short packet takes only one pass.
  const size_t start = covered.size() <= max_headers_size ? covered.size() : bth_size;
  const u32 difference = extend_crc(crc_of_start(envelope, covered.first(start), datagram.size()),
                                    covered.subspan(start)) ^
                         __builtin_bswap32(load_big_endian<u32>(&datagram[covered.size()]));
  if (difference == 0) return true;
  return is_ipv4(envelope.route.destination) &&
         cause_of_difference(difference, ipv4_size - 4 + udp_size + covered.size()) <= UINT16_MAX;
}

}  // namespace softdpa::roce
