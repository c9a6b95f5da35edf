// The system calls behind the wire. As in local_socket.h, none blocks or is a cancellation point.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <span>

#include "base/file.h"
#include "roce/wire.h"

namespace softdpa::nic {

/// A socket's address, of either family.
struct SocketAddress {
  SocketAddress() = default;
  SocketAddress(const roce::Gid& address, u16 port);

  roce::Gid gid() const;
  u16 port() const { return ntohs(storage.sin6_port); }

  sockaddr_in6 storage{};
};

/// Room for the ancillary data of one message, in either direction.
struct alignas(cmsghdr) Ancillary {
  std::array<u8, 4 * CMSG_SPACE(sizeof(int))> bytes;
};

/// How a message is sent.
struct Manner {
  u8 traffic_class = 0;
  u8 hop_limit = 0;  ///< Not 0.
  u16 segment = 0;   ///< Where it is cut, unless 0.

  bool operator==(const Manner&) const = default;
};

class UdpSocket {
 public:
  UdpSocket() = default;
  /// Port 0 is any. The result is closed if the port is taken; other trouble fails.
  static UdpSocket bind_to(const roce::Gid& address, u16 port);

  explicit operator bool() const { return bool(fd_); }
  const Fd& fd() const { return fd_; }
  u16 port() const { return port_; }
  /// How much the system lets a socket hold for reading, its own overhead included.
  u32 capacity() const { return capacity_; }
  /// Whether one message may hold many packets of one size.
  bool can_segment() const { return can_segment_; }
  void stop_segmenting() { can_segment_ = false; }

  /// Each returns how many messages it moved, or minus errno if none.
  int send(std::span<mmsghdr> messages) const;
  int receive(std::span<mmsghdr> messages) const;

  /// Whether send_as_set() sends in this manner. One that is asked for several times in a row is
  /// set.
  bool is_set_to(Manner manner);
  /// As send(), for one message. With no header and no ancillary data to read, it is quicker.
  int send_as_set(std::span<const u8> bytes, const SocketAddress& to) const;

 private:
  bool set(int level, int option, int value) const;

  Fd fd_;
  u32 capacity_ = 0;
  u16 port_ = 0;
  bool ipv4_ = false;
  bool can_segment_ = false;
  Manner set_;
  Manner asked_;
  u32 times_asked_ = 0;
};

void set_ancillary(msghdr& message, Ancillary& room, const roce::Gid& destination, Manner manner);
/// Fills in the class and hop limit that a message came with. Returns the size of its packets, or 0
/// if it is only one.
u32 read_ancillary(msghdr& message, roce::Route& route);

}  // namespace softdpa::nic
