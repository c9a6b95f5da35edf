#include "channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/status.h"

namespace softdpa::doca_bench {
namespace {

size_t transferred(ssize_t result) {
  if (result <= 0) fail(Status::not_connected, "the companion process has ended");
  return result;
}

}  // namespace

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_errno("making a socket for the companion");
  return {Channel(ends[0]), Channel(ends[1])};
}

void Channel::send(std::string_view message) const {
  transferred(
      TEMP_FAILURE_RETRY(::send(socket_.get(), message.data(), message.size(), MSG_NOSIGNAL)));
}

std::string Channel::receive() const {
  std::string message(4096, '\0');
  message.resize(
      transferred(TEMP_FAILURE_RETRY(recv(socket_.get(), message.data(), message.size(), 0))));
  return message;
}

bool Channel::is_ready() const {
  pollfd request{.fd = socket_.get(), .events = POLLIN};
  return poll(&request, 1, 0) > 0;
}

}  // namespace softdpa::doca_bench
