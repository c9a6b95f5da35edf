// RoCEv2 as bytes: Ethernet, IP and UDP around the transport headers, and the invariant CRC
// (specification, annex A17).
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "roce/packet.h"

namespace softdpa::roce {

inline constexpr u16 udp_port = 4791;
inline constexpr u32 ipv4_size = 20;
inline constexpr u16 dont_fragment = 0x4000;
inline constexpr u8 udp_protocol = 17;
inline constexpr u32 udp_size = 8;
inline constexpr u32 crc_size = 4;

/// An IPv6 address, or an IPv4 one in the form ::ffff:a.b.c.d.
using Gid = std::array<u8, 16>;
using Mac = std::array<u8, 6>;

bool is_ipv4(const Gid& gid);

/// What the network headers of a packet say.
struct Route {
  Gid source{};
  Gid destination{};
  u32 flow_label = 0;
  u8 traffic_class = 0;
  u8 hop_limit = 64;

  /// Whether a switch has marked the packet (RFC 3168).
  bool is_congested() const { return (traffic_class & 3) == 3; }
};

/// What a datagram's receiver finds in front of the payload: the IPv6 header, or 20 unused bytes
/// and the IPv4 header.
using Grh = std::array<u8, 40>;
Grh make_grh(const Route& route, const Packet& packet);
Grh make_grh(const Route& route, u16 udp_bytes);
std::optional<Route> parse_grh(const Grh& grh);

/// Calls `emit(packet, offset of its payload)` for each wire packet of a segment.
template <class Emit>
void cut_segment(const Packet& segment, Emit&& emit) {
  const u32 count = packets_for(segment.length, segment.log_mtu);
  for (u32 i = 0; i < count; ++i) {
    const u32 offset = i << segment.log_mtu;
    Meaning meaning = segment.meaning();
    meaning.first &= i == 0;
    meaning.last &= i == count - 1;
    Packet packet = segment;
    packet.opcode = opcode_for(segment.service(), meaning);
    packet.flags = i == count - 1 ? segment.flags : 0;
    packet.psn = (segment.psn + i) & psn_mask;
    packet.length = std::min(segment.length - offset, 1U << segment.log_mtu);
    emit(packet, offset);
  }
}

/// Appends the Ethernet frame of one wire packet, without its frame check sequence.
void append_frame(std::vector<u8>& out, const Mac& from, const Mac& to, const Route& route,
                  const Packet& packet, const u8* payload);

}  // namespace softdpa::roce
