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

/// What follows a payload: its padding and the CRC.
class Trailer {
 public:
  Trailer(const Envelope& envelope, std::span<const u8> headers, std::span<const u8> payload);
  std::span<const u8> bytes() const { return {bytes_.data(), size_}; }

 private:
  std::array<u8, 3 + crc_size> bytes_{};
  u32 size_;
};

/// Whether a UDP payload ends in the right CRC. The envelope's identification is only a guess.
bool has_valid_crc(const Envelope& envelope, std::span<const u8> datagram);

}  // namespace softdpa::roce
