// What the NIC understands of a frame: its headers as steering sees them, checksums and VLAN tags.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "base/endian.h"

namespace softdpa::ether {

using Frame = std::span<const u8>;  ///< Without its frame check sequence.

inline constexpr u32 link_header_size = 14;
inline constexpr u32 vlan_size = 4;
/// Above any that the `mtu` setting allows, with room for more tags.
inline constexpr u32 max_frame = 10 * KiB;

inline constexpr u16 ipv4_type = 0x0800;
inline constexpr u16 ipv6_type = 0x86dd;
inline constexpr u16 customer_vlan_type = 0x8100;
inline constexpr u16 service_vlan_type = 0x88a8;
inline constexpr u8 tcp_protocol = 6;
inline constexpr u8 udp_protocol = 17;

/// A frame's outer headers, or a rule's mask or value for them, in the card's own layout: programs
/// fill in the same bytes for mlx5dv_dr_rule_create(). What a frame does not have is zero.
struct alignas(8) Fields {
  /// In `flags`, whose low nine bits are TCP's.
  static constexpr u16 customer_vlan = 0x8000, service_vlan = 0x4000, fragment = 0x2000;
  static constexpr u16 ip_version = 0x1e00, ipv4 = 4 << 9, ipv6 = 6 << 9, tcp_flags = 0x1ff;
  /// In `checks`.
  static constexpr u8 ip_ok = 8, transport_ok = 4, ip_checksum_ok = 2, transport_checksum_ok = 1;

  std::array<u8, 6> source_mac{};
  be16 type = 0;  ///< The one after any VLAN tags.
  std::array<u8, 6> destination_mac{};
  be16 vlan = 0;  ///< Of the first tag.
  u8 protocol = 0;
  u8 traffic_class = 0;
  be16 flags = 0;
  be16 tcp_source = 0;
  be16 tcp_destination = 0;
  u8 reserved[2] = {};
  u8 checks = 0;  ///< The IPv4 header's length in words, over four bits of checks.
  u8 hop_limit = 0;
  be16 udp_source = 0;
  be16 udp_destination = 0;
  std::array<u8, 16> source_ip{};  ///< An IPv4 address is in the last four bytes.
  std::array<u8, 16> destination_ip{};

  void set_ports(u8 of_protocol, u16 source, u16 destination) {
    (of_protocol == tcp_protocol ? tcp_source : udp_source) = source;
    (of_protocol == tcp_protocol ? tcp_destination : udp_destination) = destination;
  }

  using Words = std::array<u64, 8>;
  Words words() const { return std::bit_cast<Words>(*this); }
};

struct Headers {
  Fields fields;
  u32 network = 0;         ///< Where the link header and its tags end.
  u32 transport = 0;       ///< Where the TCP or UDP header of a sound IP packet starts, or 0.
  u32 end = 0;             ///< Where a sound IP packet ends and any padding starts, or 0.
  u16 sum = 0;             ///< Of everything from `network` on.
  bool has_ports = false;  ///< Fragments have none.

  u16 ip_version() const { return fields.flags & Fields::ip_version; }
  bool is_tagged() const { return network != link_header_size; }
};

/// These take any bytes, as long as there are enough for a link header.
Headers parse_headers(Frame frame);
void fill_checksums(std::span<u8> frame, bool ip, bool transport);

/// These two move the addresses and leave the rest in place, so there must be room for a tag before
/// the frame. `tag` is the type over the control information.
std::span<u8> push_vlan(std::span<u8> frame, u32 tag);
std::span<u8> pop_vlan(std::span<u8> tagged_frame);

/// A frame that can be changed, with room for tags before it.
class FrameBuffer {
 public:
  std::span<u8> take(u32 length) { return std::span(bytes_).subspan(headroom, length); }
  /// `frame` may be in this buffer already.
  std::span<u8> copy(Frame frame) {
    std::memmove(&bytes_[headroom], frame.data(), frame.size());
    return take(frame.size());
  }

 private:
  static constexpr u32 headroom = 64;
  alignas(64) std::array<u8, headroom + max_frame> bytes_;
};

}  // namespace softdpa::ether
