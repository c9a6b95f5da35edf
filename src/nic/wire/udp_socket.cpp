#include "nic/wire/udp_socket.h"

#include <netinet/udp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/status.h"
#include "card/address.h"

namespace softdpa::nic {
namespace {

/// The kernel gives no more than net.core.rmem_max and wmem_max allow.
constexpr int wanted_socket_buffer = 4 * MiB;
/// Setting a manner costs what about this many messages save by it.
constexpr u32 times_to_set = 8;

template <class T>
void add_ancillary(msghdr& message, int level, int type, T value) {
  auto* const header =
      reinterpret_cast<cmsghdr*>(static_cast<u8*>(message.msg_control) + message.msg_controllen);
  *header = {CMSG_LEN(sizeof value), level, type};
  std::memcpy(CMSG_DATA(header), &value, sizeof value);
  message.msg_controllen += CMSG_SPACE(sizeof value);
}

int count_or_errno(long result) {
  return result < 0 ? -errno : static_cast<int>(result);
}

}  // namespace

SocketAddress::SocketAddress(const roce::Gid& address, u16 port) {
  if (roce::is_ipv4(address)) {
    sockaddr_in ipv4{AF_INET, htons(port)};
    std::memcpy(&ipv4.sin_addr, &address[12], sizeof ipv4.sin_addr);
    std::memcpy(&storage, &ipv4, sizeof ipv4);
  } else {
    storage = {AF_INET6, htons(port), 0, std::bit_cast<in6_addr>(address)};
  }
}

roce::Gid SocketAddress::gid() const {
  if (storage.sin6_family == AF_INET6) return std::bit_cast<roce::Gid>(storage.sin6_addr);
  sockaddr_in ipv4;
  std::memcpy(&ipv4, &storage, sizeof ipv4);
  return card::mapped_gid(std::bit_cast<card::Ipv4>(ipv4.sin_addr));
}

UdpSocket UdpSocket::bind_to(const roce::Gid& address, u16 port) {
  SocketAddress name(address, port);
  UdpSocket result;
  result.fd_ =
      Fd::checked(socket(name.storage.sin6_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                  "cannot make a UDP socket");
  result.ipv4_ = roce::is_ipv4(address);
  if (result.ipv4_) {
    result.set(IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
    result.set(IPPROTO_IP, IP_RECVTOS, 1);
    result.set(IPPROTO_IP, IP_RECVTTL, 1);
  } else {
    result.set(IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_DO);
    result.set(IPPROTO_IPV6, IPV6_RECVTCLASS, 1);
    result.set(IPPROTO_IPV6, IPV6_RECVHOPLIMIT, 1);
    result.set(IPPROTO_UDP, UDP_NO_CHECK6_RX, 1);  // Cards send no UDP checksum.
  }
  result.set(IPPROTO_UDP, UDP_GRO, 1);
  result.set(SOL_SOCKET, SO_RCVBUF, wanted_socket_buffer);
  socklen_t size = sizeof result.capacity_;
  getsockopt(result.fd_.get(), SOL_SOCKET, SO_RCVBUF, &result.capacity_, &size);
  // Nothing is read from a socket that is for sending, so it gets the least room.
  if (port == 0) result.set(SOL_SOCKET, SO_RCVBUF, 0);
  result.set(SOL_SOCKET, SO_SNDBUF, wanted_socket_buffer);
  result.can_segment_ = result.set(IPPROTO_UDP, UDP_SEGMENT, 0);

  auto* const generic = reinterpret_cast<sockaddr*>(&name.storage);
  size = sizeof name.storage;
  if (bind(result.fd_.get(), generic, size) != 0 ||
      getsockname(result.fd_.get(), generic, &size) != 0) {
    if (errno == EADDRINUSE && port != 0) return {};
    fail_errno("cannot use the address " + card::to_ip_string(address));
  }
  result.port_ = name.port();
  return result;
}

bool UdpSocket::set(int level, int option, int value) const {
  return setsockopt(fd_.get(), level, option, &value, sizeof value) == 0;
}

bool UdpSocket::is_set_to(Manner manner) {
  times_asked_ = std::exchange(asked_, manner) == manner ? times_asked_ + 1 : 1;
  if (manner != set_ && times_asked_ == times_to_set) {
    const int level = ipv4_ ? IPPROTO_IP : IPPROTO_IPV6;
    const bool done = set(level, ipv4_ ? IP_TOS : IPV6_TCLASS, manner.traffic_class) &&
                      set(level, ipv4_ ? IP_TTL : IPV6_UNICAST_HOPS, manner.hop_limit) &&
                      set(IPPROTO_UDP, UDP_SEGMENT, manner.segment);
    set_ = done ? manner : Manner{};
  }
  return manner == set_;
}

int UdpSocket::send_as_set(std::span<const u8> bytes, const SocketAddress& to) const {
  return std::min(1, count_or_errno(syscall(SYS_sendto, fd_.get(), bytes.data(), bytes.size(), 0,
                                            &to.storage, sizeof to.storage)));
}

int UdpSocket::send(std::span<mmsghdr> messages) const {
  return count_or_errno(syscall(SYS_sendmmsg, fd_.get(), messages.data(), messages.size(), 0));
}

int UdpSocket::receive(std::span<mmsghdr> messages) const {
  if (messages.size() == 1) {
    const int length = count_or_errno(syscall(SYS_recvmsg, fd_.get(), &messages[0].msg_hdr, 0));
    messages[0].msg_len = length;
    return length < 0 ? length : 1;
  }
  return count_or_errno(
      syscall(SYS_recvmmsg, fd_.get(), messages.data(), messages.size(), 0, nullptr));
}

void set_ancillary(msghdr& message, Ancillary& room, const roce::Gid& destination, Manner manner) {
  room = {};
  message.msg_control = room.bytes.data();
  message.msg_controllen = 0;
  const bool ipv4 = roce::is_ipv4(destination);
  const int level = ipv4 ? IPPROTO_IP : IPPROTO_IPV6;
  add_ancillary<int>(message, level, ipv4 ? IP_TOS : IPV6_TCLASS, manner.traffic_class);
  add_ancillary<int>(message, level, ipv4 ? IP_TTL : IPV6_HOPLIMIT, manner.hop_limit);
  add_ancillary(message, IPPROTO_UDP, UDP_SEGMENT, manner.segment);
}

u32 read_ancillary(msghdr& message, roce::Route& route) {
  u32 segment = 0;
  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr;
       header = CMSG_NXTHDR(&message, header)) {
    int value = *CMSG_DATA(header);
    if (header->cmsg_len == CMSG_LEN(sizeof value))
      std::memcpy(&value, CMSG_DATA(header), sizeof value);
    if (header->cmsg_level == IPPROTO_UDP) {
      segment = value;
    } else if (header->cmsg_type == (header->cmsg_level == IPPROTO_IP ? IP_TOS : IPV6_TCLASS)) {
      route.traffic_class = value;
    } else {
      route.hop_limit = value;
    }
  }
  return segment;
}

}  // namespace softdpa::nic
