#include "card/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <bit>

#include "base/text.h"

namespace softdpa::card {
namespace {

std::optional<u32> hex_field(std::string_view text, u32 max) {
  const std::optional<u64> value = parse_digits(text, 16);
  return value > max ? std::nullopt : std::optional<u32>(value);
}

}  // namespace

std::optional<PciAddress> parse_pci_address(std::string_view text) {
  std::string full = to_lower(trim(text));
  if (full.size() == std::string_view("03:00.0").size()) full.insert(0, "0000:");
  if (full.size() != 12 || full[4] != ':' || full[7] != ':' || full[10] != '.') return std::nullopt;
  const auto domain = hex_field(full.substr(0, 4), 0xffff);
  const auto bus = hex_field(full.substr(5, 2), 0xff);
  const auto device = hex_field(full.substr(8, 2), 0x1f);
  const auto function = hex_field(full.substr(11), 7);
  if (!domain || !bus || !device || !function) return std::nullopt;
  return PciAddress{u16(*domain), u8(*bus), u8(*device), u8(*function)};
}

std::optional<Ipv4> parse_ipv4(std::string_view text) {
  Ipv4 address;
  if (inet_pton(AF_INET, std::string(trim(text)).c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

std::optional<Gid> parse_ip(std::string_view text) {
  if (const std::optional<Ipv4> ipv4 = parse_ipv4(text)) return mapped_gid(*ipv4);
  Gid gid;
  if (inet_pton(AF_INET6, std::string(trim(text)).c_str(), gid.data()) != 1) return std::nullopt;
  return gid;
}

std::optional<Gid> gid_of(const sockaddr* address) {
  if (address != nullptr && address->sa_family == AF_INET)
    return mapped_gid(std::bit_cast<Ipv4>(reinterpret_cast<const sockaddr_in*>(address)->sin_addr));
  if (address == nullptr || address->sa_family != AF_INET6) return std::nullopt;
  return std::bit_cast<Gid>(reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
}

std::string to_string(const PciAddress& address) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", address.domain, address.bus, address.device,
                     address.function);
}

std::string to_string(const Ipv4& address) {
  return fmt::format("{}.{}.{}.{}", address[0], address[1], address[2], address[3]);
}

std::string to_string(const Mac& mac) {
  return fmt::format("{:02x}", fmt::join(mac, ":"));
}

std::string to_string(const Gid& gid) {
  std::string text;
  for (size_t i = 0; i < gid.size(); i += 2)
    text += fmt::format(":{:02x}{:02x}", gid[i], gid[i + 1]);
  return text.substr(1);
}

std::string to_ip_string(const Gid& gid) {
  const Ipv4 ipv4{gid[12], gid[13], gid[14], gid[15]};
  if (gid == mapped_gid(ipv4)) return to_string(ipv4);
  std::array<char, INET6_ADDRSTRLEN> text;
  return inet_ntop(AF_INET6, gid.data(), text.data(), text.size());
}

Mac mac_of(const Ipv4& address) {
  return {0x02, 0xda, address[0], address[1], address[2], address[3]};
}

u64 guid_of(const Mac& mac) {
  const Gid gid = link_local_gid(mac);
  u64 guid = 0;
  for (size_t i = 8; i < gid.size(); ++i) guid = guid << 8 | gid[i];
  return guid;
}

Gid link_local_gid(const Mac& mac) {
  return {0xfe,           0x80,   0,      0,    0,    0,      0,      0,
          u8(mac[0] ^ 2), mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]};
}

Gid mapped_gid(const Ipv4& address) {
  return {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, address[0], address[1], address[2], address[3]};
}

std::optional<Ipv4> ipv4_of(const Gid& gid) {
  const Ipv4 mapped{gid[12], gid[13], gid[14], gid[15]};
  if (gid == mapped_gid(mapped)) return mapped;
  const Ipv4 embedded{gid[10], gid[13], gid[14], gid[15]};
  if (gid == link_local_gid(mac_of(embedded))) return embedded;
  return std::nullopt;
}

}  // namespace softdpa::card
