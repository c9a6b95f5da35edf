#include "gdb/link.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "base/status.h"
#include "base/text.h"
#include "base/unix_socket.h"

namespace softdpa::gdb {
namespace {

Fd new_stream_socket(int family) {
  return Fd::checked(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                     "cannot make a socket");
}

template <class Address>
void listen_on(const Fd& listener, const Address& address, std::string_view name) {
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    fail_errno("cannot listen on " + printable(name));
  }
}

/// Any user can connect to a loopback port. The kernel's tables say whose the other socket is.
bool is_own_connection(const sockaddr_in& peer, u16 port) {
  constexpr size_t local = 1, remote = 2, user = 7, inode = 9;
  const std::string from = fmt::format("{:08X}:{:04X}", peer.sin_addr.s_addr, ntohs(peer.sin_port));
  const std::string to = fmt::format("{:08X}:{:04X}", htonl(INADDR_LOOPBACK), port);
  for (const char* const name : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const std::string table = std::filesystem::exists(name) ? read_file(name) : "";
    for (const std::string_view line : split(table, "\n")) {
      const std::vector<std::string_view> fields = split(line, " ");
      // A socket that has been closed has no inode, and is shown as root's.
      if (fields.size() > inode && fields[local].ends_with(from) && fields[remote].ends_with(to))
        return fields[inode] != "0" && parse_size(fields[user]) == geteuid();
    }
  }
  return false;
}

Fd accept_on_loopback(const Fd& listener, u16 port) {
  sockaddr_in peer{};
  socklen_t size = sizeof peer;
  Fd socket(accept4(listener.get(), reinterpret_cast<sockaddr*>(&peer), &size,
                    SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket || !is_own_connection(peer, port)) return {};
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return socket;
}

}  // namespace

Greeting Greeting::from_text(std::string_view text) {
  const size_t end = text.find('\n');
  if (end == std::string_view::npos)
    fail(Status::invalid_value, "the program's greeting is damaged");
  return {std::string(text.substr(0, end)), std::string(text.substr(end + 1))};
}

Door::Door(u16 port) : listener_(new_stream_socket(AF_INET)) {
  const int on = 1;
  setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  listen_on(listener_, address, fmt::format("port {}", port));
  socklen_t size = sizeof address;
  getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  port_ = ntohs(address.sin_port);
  address_ = fmt::format("127.0.0.1:{}", port_);
}

Door::Door(const std::filesystem::path& path)
    : listener_(new_stream_socket(AF_UNIX)), address_(absolute(path)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (address_.size() >= sizeof address.sun_path || address_.find(':') != std::string::npos) {
    fail(Status::invalid_value, "gdb cannot connect to {}: that has a colon, or over {} bytes",
         printable(address_), sizeof address.sun_path - 1);
  }
  address_.copy(address.sun_path, address_.size());
  const Fd probe = new_stream_socket(AF_UNIX);
  if (is_socket(symlink_status(path)) &&
      connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno == ECONNREFUSED) {
    unlink(address_.c_str());
  }
  listen_on(listener_, address, address_);
}

Door::~Door() {
  if (port_ == 0) unlink(address_.c_str());
}

Fd Door::admit(Nanoseconds time) const {
  if (await_input({&listener_}, time) == nullptr) return {};
  return port_ != 0 ? accept_on_loopback(listener_, port_) : accept_from(listener_);
}

void relay(const Fd& gdb, const Fd& program, const Fd& until) {
  for (const Fd* from = nullptr; from != &until;) {
    from = await_input({&until, &program, &gdb}, std::chrono::hours(1));
    if (from != &program && from != &gdb) continue;
    const std::string bytes = receive_packet(*from);
    if (bytes.empty()) break;
    send_packets(from == &gdb ? program : gdb, bytes);
  }
  shutdown(program.get(), SHUT_WR);
  while (await_input({&program}, std::chrono::seconds(20)) != nullptr &&
         !receive_packet(program).empty()) {
  }
}

}  // namespace softdpa::gdb
