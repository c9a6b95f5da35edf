#include "ether/headers.h"

#include <algorithm>

namespace softdpa::ether {
namespace {

constexpr u32 addresses_size = 12;
constexpr u32 max_tags = 2;
constexpr u32 ipv4_header_size = 20;
constexpr u32 ipv6_header_size = 40;
constexpr u32 tcp_header_size = 20;
constexpr u32 udp_header_size = 8;

u16 half_at(Frame frame, u32 offset) {
  return load_big_endian<u16>(&frame[offset]);
}

/// The Internet checksum's sum (RFC 1071), in the host's byte order and not yet folded.
u64 sum_of(Frame bytes) {
  u64 sum = 0;
  size_t done = 0;
  for (u64 word = 0; done + sizeof word <= bytes.size(); done += sizeof word) {
    std::memcpy(&word, &bytes[done], sizeof word);
    sum += (word >> 32) + u32(word);
  }
  for (; done + 2 <= bytes.size(); done += 2) sum += swap_big_endian(half_at(bytes, done));
  return done == bytes.size() ? sum : sum + swap_big_endian<u16>(bytes[done] << 8);
}

u16 fold(u64 sum) {
  while (sum > 0xffff) sum = (sum >> 16) + (sum & 0xffff);
  return swap_big_endian<u16>(sum);
}

u64 pseudo_header_sum(const Headers& headers) {
  return sum_of(headers.fields.source_ip) + sum_of(headers.fields.destination_ip) +
         swap_big_endian<u16>(headers.fields.protocol) +
         swap_big_endian<u16>(headers.end - headers.transport);
}

Frame ipv4_header(Frame frame, const Headers& headers) {
  return frame.subspan(headers.network, (headers.fields.checks >> 4) * size_t{4});
}

/// Like a card, it finds the ports even if the IP header's length is wrong.
void parse_transport(Frame frame, u32 start, Headers& headers) {
  Fields& fields = headers.fields;
  const u32 end = headers.end != 0 ? headers.end : frame.size();
  if (fields.protocol == tcp_protocol && start + tcp_header_size <= end) {
    fields.tcp_source = half_at(frame, start);
    fields.tcp_destination = half_at(frame, start + 2);
    fields.flags = fields.flags | (half_at(frame, start + 12) & Fields::tcp_flags);
  } else if (fields.protocol == udp_protocol && start + udp_header_size <= end) {
    fields.udp_source = half_at(frame, start);
    fields.udp_destination = half_at(frame, start + 2);
  } else {
    return;
  }
  headers.has_ports = true;
  if (headers.end == 0) return;
  headers.transport = start;
  fields.checks |= Fields::transport_ok;
}

void parse_ipv4(Frame frame, Headers& headers) {
  Fields& fields = headers.fields;
  const Frame ip = frame.subspan(headers.network);
  if (ip.size() < ipv4_header_size || ip[0] >> 4 != 4) return;
  const bool fragment = (half_at(ip, 6) & 0x3fff) != 0;
  fields.flags = fields.flags | Fields::ipv4 | (fragment ? Fields::fragment : 0);
  fields.traffic_class = ip[1];
  fields.hop_limit = ip[8];
  fields.protocol = ip[9];
  std::memcpy(&fields.source_ip[12], &ip[12], 4);
  std::memcpy(&fields.destination_ip[12], &ip[16], 4);
  const u32 words = ip[0] & 15;
  const u32 length = half_at(ip, 2);
  if (4 * words < ipv4_header_size) return;
  fields.checks = words << 4;
  if (length >= 4 * words && length <= ip.size()) {
    fields.checks |= Fields::ip_ok;
    headers.end = headers.network + length;
  }
  if (!fragment) parse_transport(frame, headers.network + 4 * words, headers);
}

/// Goes past option headers. A routing header hides the address that the checksum is made with.
void parse_ipv6(Frame frame, Headers& headers) {
  constexpr u8 hop_options = 0;
  constexpr u8 fragment_header = 44;
  constexpr u8 destination_options = 60;
  Fields& fields = headers.fields;
  const Frame ip = frame.subspan(headers.network);
  if (ip.size() < ipv6_header_size || ip[0] >> 4 != 6) return;
  fields.flags = fields.flags | Fields::ipv6;
  fields.traffic_class = half_at(ip, 0) >> 4;
  fields.protocol = ip[6];
  fields.hop_limit = ip[7];
  std::memcpy(fields.source_ip.data(), &ip[8], 16);
  std::memcpy(fields.destination_ip.data(), &ip[24], 16);
  const u32 claimed = ipv6_header_size + half_at(ip, 4);
  const u32 length = std::min<size_t>(claimed, ip.size());
  if (length == claimed) {
    fields.checks = Fields::ip_ok;
    headers.end = headers.network + length;
  }
  u32 next = ipv6_header_size;
  while ((fields.protocol == hop_options || fields.protocol == destination_options) &&
         next + 8 <= length) {
    fields.protocol = ip[next];
    next += 8 + 8 * ip[next + 1];
  }
  if (fields.protocol != fragment_header || next + 8 > length)
    return parse_transport(frame, headers.network + next, headers);
  fields.protocol = ip[next];
  fields.flags = fields.flags | Fields::fragment;
}

Headers find_headers(Frame frame) {
  Headers headers;
  Fields& fields = headers.fields;
  std::memcpy(fields.destination_mac.data(), frame.data(), 6);
  std::memcpy(fields.source_mac.data(), &frame[6], 6);
  u32 at = addresses_size;
  u16 type = half_at(frame, at);
  for (u32 tags = 0; (type == customer_vlan_type || type == service_vlan_type) && tags < max_tags &&
                     at + vlan_size + 2 <= frame.size();
       ++tags) {
    if (tags == 0) {
      fields.flags = type == customer_vlan_type ? Fields::customer_vlan : Fields::service_vlan;
      fields.vlan = half_at(frame, at + 2);
    }
    type = half_at(frame, at += vlan_size);
  }
  fields.type = type;
  headers.network = at + 2;
  if (type == ipv4_type) parse_ipv4(frame, headers);
  if (type == ipv6_type) parse_ipv6(frame, headers);
  return headers;
}

}  // namespace

Headers parse_headers(Frame frame) {
  Headers headers = find_headers(frame);
  Fields& fields = headers.fields;
  if (headers.end != 0 &&
      (headers.ip_version() == Fields::ipv6 || fold(sum_of(ipv4_header(frame, headers))) == 0xffff))
    fields.checks |= Fields::ip_checksum_ok;
  if (headers.transport == 0) {
    headers.sum = fold(sum_of(frame.subspan(headers.network)));
    return headers;
  }
  const u64 segment = sum_of(frame.first(headers.end).subspan(headers.transport));
  const bool unused = fields.protocol == udp_protocol && headers.ip_version() == Fields::ipv4 &&
                      half_at(frame, headers.transport + 6) == 0;
  if (unused || fold(segment + pseudo_header_sum(headers)) == 0xffff)
    fields.checks |= Fields::transport_checksum_ok;
  const u64 before = sum_of(frame.first(headers.transport).subspan(headers.network));
  const u64 padding = sum_of(frame.subspan(headers.end)) << (headers.end % 2 * 8);
  headers.sum = fold(before + segment + padding);
  return headers;
}

void fill_checksums(std::span<u8> frame, bool ip, bool transport) {
  const Headers headers = find_headers(frame);
  if (ip && headers.end != 0 && headers.ip_version() == Fields::ipv4) {
    u8* const field = &frame[headers.network + 10];
    store_big_endian<u16>(field, 0);
    store_big_endian<u16>(field, ~fold(sum_of(ipv4_header(frame, headers))));
  }
  if (transport && headers.transport != 0) {
    const bool is_udp = headers.fields.protocol == udp_protocol;
    u8* const field = &frame[headers.transport + (is_udp ? 6 : 16)];
    store_big_endian<u16>(field, 0);
    const u16 checksum = ~fold(sum_of(frame.first(headers.end).subspan(headers.transport)) +
                               pseudo_header_sum(headers));
    store_big_endian<u16>(field, is_udp && checksum == 0 ? 0xffff : checksum);
  }
}

std::span<u8> push_vlan(std::span<u8> frame, u32 tag) {
  u8* const start = frame.data() - vlan_size;
  std::memmove(start, frame.data(), addresses_size);
  store_big_endian(start + addresses_size, tag);
  return {start, frame.size() + vlan_size};
}

std::span<u8> pop_vlan(std::span<u8> tagged_frame) {
  std::memmove(&tagged_frame[vlan_size], tagged_frame.data(), addresses_size);
  return tagged_frame.subspan(vlan_size);
}

}  // namespace softdpa::ether
