#include "ether/link_types.h"

#include <fmt/core.h>

#include <algorithm>

namespace softdpa::ether {
namespace {

constexpr u16 ethernet_link = 1;
constexpr u16 cooked_link = 113;
constexpr u16 cooked2_link = 276;

/// Where a cooked header has each of its fields.
struct CookedLayout {
  u32 size, direction, address_length, address, protocol;
};

card::Mac cooked_destination(u8 direction, u16 type, Frame payload, const card::Mac& own_mac) {
  constexpr u8 broadcast = 1;
  constexpr u8 multicast = 2;
  if (direction == multicast && type == ipv4_type && payload.size() >= 20)
    return {0x01, 0x00, 0x5e, u8(payload[17] & 0x7f), payload[18], payload[19]};
  if (direction == multicast && type == ipv6_type && payload.size() >= 40)
    return {0x33, 0x33, payload[36], payload[37], payload[38], payload[39]};
  if (direction == broadcast || direction == multicast) return {0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
  return own_mac;
}

}  // namespace

bool is_replayable(u16 link_type) {
  return link_type == ethernet_link || link_type == cooked_link || link_type == cooked2_link;
}

std::string describe_link_type(u16 link_type) {
  constexpr std::pair<u16, std::string_view> names[] = {
      {0, "BSD loopback"},   {9, "PPP"},
      {101, "raw IP"},       {105, "802.11"},
      {108, "BSD loopback"}, {127, "802.11 with radiotap"},
      {197, "ERF"},          {220, "USB"},
      {228, "raw IPv4"},     {229, "raw IPv6"},
      {239, "NFLOG"},        {247, "InfiniBand"},
      {253, "netlink"}};
  for (const auto& [type, name] : names) {
    if (type == link_type) return fmt::format("link type {} ({})", type, name);
  }
  return fmt::format("link type {}", link_type);
}

Frame as_ethernet(u16 link_type, std::span<u8> packet, const card::Mac& own_mac) {
  constexpr u16 first_ether_type = 0x600;
  if (link_type == ethernet_link) return packet;
  const CookedLayout layout =
      link_type == cooked_link ? CookedLayout{16, 1, 5, 6, 14} : CookedLayout{20, 10, 11, 12, 0};
  if (packet.size() < layout.size) return {};
  const Frame payload = packet.subspan(layout.size);
  const u16 type = load_big_endian<u16>(&packet[layout.protocol]);
  const card::Mac destination =
      cooked_destination(packet[layout.direction], type, payload, own_mac);
  card::Mac source{};
  if (packet[layout.address_length] == source.size())
    std::copy_n(&packet[layout.address], source.size(), source.begin());

  const std::span<u8> frame = packet.subspan(layout.size - link_header_size);
  std::ranges::copy(destination, frame.begin());
  std::ranges::copy(source, &frame[6]);
  store_big_endian<u16>(&frame[12], type >= first_ether_type ? type : payload.size());
  return frame;
}

}  // namespace softdpa::ether
