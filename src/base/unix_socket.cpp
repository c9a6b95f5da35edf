#include "base/unix_socket.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/status.h"

namespace softdpa {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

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

}  // namespace softdpa
