// The base transport header and the extended ones, as bytes (specification, sections 9.2 and 9.3).
#pragma once

#include <optional>
#include <span>

#include "roce/packet.h"

namespace softdpa::roce {

inline constexpr u32 bth_size = 12;
/// For any opcode, even that of an atomic in a datagram.
inline constexpr u32 max_headers_size = 48;

/// Bytes that follow a payload, to make whole words.
constexpr u32 padding_of(const Packet& packet) {
  return -packet.length % 4;
}

/// The headers that a packet's opcode calls for.
class TransportHeaders {
 public:
  explicit TransportHeaders(const Packet& packet);
  std::span<const u8> bytes() const { return {bytes_.data(), size_}; }

 private:
  std::array<u8, max_headers_size> bytes_{};
  u32 size_ = 0;
};

struct ParsedPacket {
  Packet packet;  ///< The wire does not say its MTU, nor, but for a datagram, its source QP.
  std::span<const u8> payload;
};

/// `bytes` run from the base header up to the invariant CRC. Nothing if they are not a well-formed
/// packet, in the default partition, of an opcode that we serve.
std::optional<ParsedPacket> parse_packet(std::span<const u8> bytes);

}  // namespace softdpa::roce
