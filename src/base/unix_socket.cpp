#include "base/unix_socket.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/status.h"

namespace softdpa {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr size_t largest_packet = 16 * KiB;
constexpr int patience_with_reader_ms = 5000;

Fd new_local_socket() {
  return Fd::checked(socket(AF_UNIX, SOCK_SEQPACKET | socket_flags, 0), "cannot make a socket");
}

sockaddr_un local_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

ucred credentials_of(const Fd& socket) {
  ucred peer{.uid = static_cast<uid_t>(-1)};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

bool is_our_user(const Fd& socket) {
  return credentials_of(socket).uid == geteuid();
}

}  // namespace

Fd listen_at(const std::string& path) {
  Fd listener = new_local_socket();
  const sockaddr_un address = local_address(path);
  unlink(path.c_str());
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    fail_errno("cannot listen in SOFTDPA_HOME");
  }
  return listener;
}

Fd connect_to(const std::string& path) {
  Fd socket = new_local_socket();
  const sockaddr_un address = local_address(path);
  const bool connected = syscall(SYS_connect, socket.get(), &address, sizeof address) == 0;
  return connected && is_our_user(socket) ? std::move(socket) : Fd();
}

Fd accept_from(const Fd& listener) {
  for (;;) {
    Fd socket(syscall(SYS_accept4, listener.get(), nullptr, nullptr, socket_flags));
    if (!socket || is_our_user(socket)) return socket;
  }
}

pid_t peer_of(const Fd& socket) {
  return credentials_of(socket).pid;
}

const Fd* await_input(std::initializer_list<const Fd*> sources, Nanoseconds time) {
  std::vector<pollfd> wanted;
  for (const Fd* const source : sources) wanted.push_back({source->get(), POLLIN, 0});
  poll(wanted.data(), wanted.size(), std::chrono::ceil<std::chrono::milliseconds>(time).count());
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index].revents != 0) return sources.begin()[index];
  }
  return nullptr;
}

std::string receive_packet(const Fd& socket) {
  std::string packet(largest_packet, '\0');
  packet.resize(std::max<ssize_t>(recv(socket.get(), packet.data(), packet.size(), 0), 0));
  return packet;
}

void send_packets(const Fd& socket, std::string_view bytes) {
  pollfd wanted{socket.get(), POLLOUT, 0};
  while (!bytes.empty() && poll(&wanted, 1, patience_with_reader_ms) != 0) {
    const ssize_t sent =
        send(socket.get(), bytes.data(), std::min(bytes.size(), largest_packet), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) return;
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

}  // namespace softdpa
