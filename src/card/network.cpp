#include "card/network.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <memory>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {
namespace {

/// IPv6, UDP, the longest transport headers before a payload, and the CRC.
constexpr u32 header_allowance = 40 + 8 + 32 + 4;

struct Interface {
  std::string name;
  Gid address;
  bool is_up;
};

std::vector<Interface> interfaces() {
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return {};
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(all, freeifaddrs);
  std::vector<Interface> found;
  for (; all != nullptr; all = all->ifa_next) {
    if (const std::optional<Gid> address = gid_of(all->ifa_addr))
      found.push_back({all->ifa_name, *address, (all->ifa_flags & IFF_UP) != 0});
  }
  return found;
}

bool is_link_local(const Gid& address) {
  return address[0] == 0xfe && (address[1] & 0xc0) == 0x80;
}

std::string interface_of_default_route() {
  std::ifstream routes("/proc/self/net/route");
  for (std::string name, destination, rest; routes >> name >> destination;) {
    if (destination == "00000000") return name;
    std::getline(routes, rest);
  }
  return {};
}

/// The best address of the interface, or with an empty name of any but loopback.
std::optional<Interface> choose_address(std::vector<Interface> all, std::string_view name) {
  std::erase_if(all, [&](const Interface& each) {
    return !each.is_up || is_link_local(each.address) ||
           (name.empty() ? is_loopback(each.address) : each.name != name);
  });
  if (all.empty()) return std::nullopt;
  const std::string usual = interface_of_default_route();
  return std::ranges::min(all, {}, [&](const Interface& each) {
    return std::pair(each.name != usual, !ipv4_of(each.address));
  });
}

Interface find_interface(std::string_view text) {
  const std::vector<Interface> all = interfaces();
  const std::optional<Gid> address = parse_ip(text);
  if (!address) {
    if (const auto chosen = choose_address(all, text == "auto" ? "" : text)) return *chosen;
    if (text == "auto")
      fail(Status::bad_config, "setting address: no interface but loopback has an address");
    fail(Status::bad_config,
         "setting address: '{}' is not an IP address, auto, or an interface that has an address",
         printable(text));
  }
  if (is_link_local(*address))
    fail(Status::bad_config, "setting address: {} is link-local; give a routable one", text);
  const auto exact = std::ranges::find(all, *address, &Interface::address);
  if (exact != all.end()) return *exact;
  if (is_loopback(*address)) return {"lo", *address, true};
  fail(Status::bad_config, "setting address: {} is not an address of this machine", text);
}

u8 log_mtu_of(const std::string& interface) {
  ifreq request{};
  interface.copy(request.ifr_name, sizeof request.ifr_name - 1);
  const Fd any = Fd::checked(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "cannot make a socket");
  if (ioctl(any.get(), SIOCGIFMTU, &request) != 0) fail_errno("cannot get the MTU of " + interface);
  const u32 room = std::max<u32>(request.ifr_mtu, header_allowance + 256) - header_allowance;
  return std::min<u32>(std::bit_width(room) - 1, 12);
}

}  // namespace

Attachment attach_to(std::string_view address) {
  const Interface interface = find_interface(address);
  return {interface.address, log_mtu_of(interface.name)};
}

bool is_loopback(const Gid& address) {
  return address == mapped_gid({127, address[13], address[14], address[15]}) ||
         address == std::bit_cast<Gid>(in6addr_loopback);
}

bool is_this_machine(const Gid& address) {
  return is_loopback(address) ||
         std::ranges::count(interfaces(), address, &Interface::address) != 0;
}

}  // namespace softdpa::card
