#include "ether/interface.h"

#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/status.h"

namespace softdpa::ether {
namespace {

constexpr std::string_view own_namespace =
    "without root, run in a network namespace of your own: unshare --map-root-user --net";

Fd open_tap(const std::string& name) {
  Fd tap = Fd::checked(open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC),
                       "cannot open /dev/net/tun, which interface:NAME on a veth does without");
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_flags = IFF_TAP | IFF_NO_PI;
  if (ioctl(tap.get(), TUNSETIFF, &request) == 0) return tap;
  if (errno == EPERM)
    fail(Status::not_permitted, "no permission for the TAP device {}; {}", name, own_namespace);
  if (errno == EBUSY)
    fail(Status::bad_config, "another process or port has the TAP device {}", name);
  if (errno == EINVAL)
    fail(Status::bad_config, "{} is not a TAP device; try interface:{}", name, name);
  fail_errno("cannot attach to the TAP device " + name);
}

Fd open_packet_socket(const std::string& name) {
  const int index = if_nametoindex(name.c_str());
  if (index == 0) fail(Status::bad_config, "there is no network interface {}", name);
  const std::string what = "cannot attach to the interface " + name;
  const int made = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (made < 0 && errno == EPERM)
    fail(Status::not_permitted, "no permission for the interface {}; {}", name, own_namespace);
  Fd packets = Fd::checked(made, what);
  const auto set = [&](int level, int option, const auto& value) {
    if (setsockopt(packets.get(), level, option, &value, sizeof value) != 0) fail_errno(what);
  };
  set(SOL_SOCKET, SO_RCVBUF, int{4 * MiB});
  set(SOL_PACKET, PACKET_AUXDATA, 1);
  set(SOL_PACKET, PACKET_IGNORE_OUTGOING, 1);
  set(SOL_PACKET, PACKET_ADD_MEMBERSHIP, packet_mreq{index, PACKET_MR_PROMISC});
  const sockaddr_ll address{AF_PACKET, swap_big_endian<u16>(ETH_P_ALL), index};
  if (bind(packets.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    fail_errno(what);
  return packets;
}

/// Linux keeps a frame's tag beside it, and leaves checksums for a card to fill in.
Frame as_on_the_wire(std::span<u8> frame, const tpacket_auxdata& beside) {
  if (frame.size() < link_header_size) return frame;
  if ((beside.tp_status & TP_STATUS_CSUMNOTREADY) != 0) fill_checksums(frame, false, true);
  if ((beside.tp_status & TP_STATUS_VLAN_VALID) == 0) return frame;
  return push_vlan(frame, u32{beside.tp_vlan_tpid} << 16 | beside.tp_vlan_tci);
}

}  // namespace

Interface::Interface(const Cable& cable)
    : is_tap_(cable.kind == Cable::Kind::tap),
      fd_(is_tap_ ? open_tap(cable.interface) : open_packet_socket(cable.interface)) {}

bool Interface::send(Frame frame) const {
  return syscall(SYS_write, fd_.get(), frame.data(), frame.size()) >= 0;
}

std::optional<Frame> Interface::receive() {
  const std::span<u8> room = buffer_.take(max_frame);
  if (is_tap_) {
    const long length = syscall(SYS_read, fd_.get(), room.data(), room.size());
    if (length < 0) return std::nullopt;
    return room.first(std::min<size_t>(length, room.size()));
  }
  iovec data{room.data(), room.size()};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(tpacket_auxdata))] = {};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  long length = syscall(SYS_recvmsg, fd_.get(), &message, 0);
  // That the interface has been down is told once, ahead of any frames.
  if (length < 0 && errno == ENETDOWN) length = syscall(SYS_recvmsg, fd_.get(), &message, 0);
  if (length < 0) return std::nullopt;
  tpacket_auxdata beside{};
  if (const cmsghdr* const header = CMSG_FIRSTHDR(&message))
    std::memcpy(&beside, CMSG_DATA(header), sizeof beside);
  return as_on_the_wire(room.first(length), beside);
}

}  // namespace softdpa::ether
