// The addresses of a card's functions. All byte arrays are in network order.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/types.h"

struct sockaddr;

namespace softdpa::card {

using Ipv4 = std::array<u8, 4>;
using Mac = std::array<u8, 6>;
using Gid = std::array<u8, 16>;

struct PciAddress {
  u16 domain = 0;
  u8 bus = 0;
  u8 device = 0;
  u8 function = 0;

  bool operator==(const PciAddress&) const = default;
};

/// Takes 0000:03:00.0 or 03:00.0.
std::optional<PciAddress> parse_pci_address(std::string_view text);
std::optional<Ipv4> parse_ipv4(std::string_view text);
/// IPv4 or IPv6.
std::optional<Gid> parse_ip(std::string_view text);
/// Nothing for null, or another family.
std::optional<Gid> gid_of(const sockaddr* address);

std::string to_string(const PciAddress& address);
std::string to_string(const Ipv4& address);
std::string to_string(const Mac& mac);
/// Eight groups of four digits, as sysfs prints it.
std::string to_string(const Gid& gid);
/// As people write an IPv4 or IPv6 address.
std::string to_ip_string(const Gid& gid);

/// A locally administered MAC that holds `address`. The GUID and the link-local GIDs are made from
/// the MAC, so every GID of ours tells where its port is, and any GID index connects.
Mac mac_of(const Ipv4& address);

/// The modified EUI-64 of a MAC, as a number.
u64 guid_of(const Mac& mac);

Gid link_local_gid(const Mac& mac);
Gid mapped_gid(const Ipv4& address);

/// The address in an IPv4-mapped GID, or in a link-local GID of ours.
std::optional<Ipv4> ipv4_of(const Gid& gid);

}  // namespace softdpa::card
