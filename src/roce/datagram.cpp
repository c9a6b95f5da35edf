#include "roce/datagram.h"

#include <isa-l/crc.h>

#include <cstring>

#include "base/endian.h"

namespace softdpa::roce {
namespace {

// Polynomials modulo the CRC's, with x^0 in the top bit.
constexpr u32 polynomial = 0xedb88320;
constexpr u32 one = 1U << 31;

constexpr u32 multiply(u32 a, u32 b) {
  u32 product = 0;
  for (; a != 0; a <<= 1, b = b >> 1 ^ ((b & 1) != 0 ? polynomial : 0))
    product ^= (a & one) != 0 ? b : 0;
  return product;
}

/// Entry n takes a CRC back by 2^n bytes.
constexpr std::array<u32, 17> steps_back = [] {
  std::array<u32, 17> powers{one};
  for (u32 bit = 0; bit < 8; ++bit)
    powers[0] = (powers[0] & one) != 0 ? (powers[0] ^ polynomial) << 1 | 1 : powers[0] << 1;
  for (size_t n = 1; n < powers.size(); ++n) powers[n] = multiply(powers[n - 1], powers[n - 1]);
  return powers;
}();

/// The change in four bytes, read as little-endian, that changes the CRC by `difference`, if they
/// start `distance` bytes before the end.
u32 cause_of(u32 difference, u32 distance) {
  for (u32 n = 0; distance != 0; ++n, distance >>= 1) {
    if ((distance & 1) != 0) difference = multiply(difference, steps_back[n]);
  }
  return difference;
}

/// The CRC up to the end of the base header, of a datagram of `size` bytes.
u32 crc_of_start(const Envelope& envelope, const u8* bth, u32 size) {
  std::array<u8, sizeof(Grh) + udp_size + bth_size> start{};
  std::ranges::copy(make_grh(envelope.route, udp_size + size), start.begin());
  const bool ipv4 = is_ipv4(envelope.route.destination);
  const std::span ip_packet = std::span(start).subspan(ipv4 ? sizeof(Grh) - ipv4_size : 0);
  if (ipv4) store_big_endian(&ip_packet[4], envelope.identification);
  u8* const udp = &start[sizeof(Grh)];
  store_big_endian(udp, envelope.source_port);
  store_big_endian(udp + 2, udp_port);
  store_big_endian<u16>(udp + 4, udp_size + size);
  std::memcpy(udp + udp_size, bth, bth_size);
  return invariant_crc(ip_packet);
}

u32 extend_crc(u32 crc, std::span<const u8> bytes) {
  return bytes.empty() ? crc : crc32_gzip_refl(crc, bytes.data(), bytes.size());
}

}  // namespace

Trailer::Trailer(const Envelope& envelope, std::span<const u8> headers, std::span<const u8> payload)
    : size_(-payload.size() % 4) {
  u32 crc =
      crc_of_start(envelope, headers.data(), headers.size() + payload.size() + size_ + crc_size);
  for (const std::span piece : {headers.subspan(bth_size), payload, bytes()})
    crc = extend_crc(crc, piece);
  for (u32 shift = 0; shift < 32; shift += 8) bytes_[size_++] = crc >> shift;
}

bool has_valid_crc(const Envelope& envelope, std::span<const u8> datagram) {
  if (datagram.size() < bth_size + crc_size || datagram.size() > UINT16_MAX) return false;
  const std::span covered = datagram.first(datagram.size() - crc_size);
  const u32 difference = extend_crc(crc_of_start(envelope, covered.data(), datagram.size()),
                                    covered.subspan(bth_size)) ^
                         __builtin_bswap32(load_big_endian<u32>(&datagram[covered.size()]));
  if (difference == 0) return true;
  return is_ipv4(envelope.route.destination) &&
         cause_of(difference, ipv4_size - 4 + udp_size + covered.size()) <= UINT16_MAX;
}

}  // namespace softdpa::roce
