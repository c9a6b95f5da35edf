// RoCEv2 from an ordinary UDP socket, which neither writes nor sees the IP header.
//
// The invariant CRC covers IPv4's identification field. Linux sets that to 0 on an unconnected
// socket that forbids fragments, and counts up from there through the segments of one send, so a
// sender knows it. A receiver does not. It tries the value that such a sender would have used, and
// then solves for any other, which leaves 16 of the CRC's 32 bits as a check.
#pragma once

#include "roce/transport_headers.h"
#include "roce/wire.h"

namespace softdpa::roce {

/// What the invariant CRC covers of the IP and UDP headers.
struct Envelope {
  const Route& route;
  u16 source_port = 0;
  u16 identification = 0;
};

/// The bytes of a UDP payload: transport headers, payload, padding and CRC.
constexpr u32 datagram_size(std::span<const u8> headers, u32 length) {
  return headers.size() + align_up(length, 4) + crc_size;
}

/// Puts those bytes at `to`.
void write_datagram(const Envelope& envelope, std::span<const u8> headers,
                    std::span<const u8> payload, u8* to);

/// Whether a UDP payload ends in the right CRC. The envelope's identification is only a guess.
bool has_valid_crc(const Envelope& envelope, std::span<const u8> datagram);

}  // namespace softdpa::roce
