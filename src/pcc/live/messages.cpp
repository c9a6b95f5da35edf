#include "pcc/live/messages.h"

#include <poll.h>

namespace softdpa::pcc {

bool await_input(const Fd& socket, Nanoseconds timeout) {
  pollfd wanted{socket.get(), POLLIN, 0};
  return poll(&wanted, 1, static_cast<int>(timeout / std::chrono::milliseconds(1))) > 0;
}

}  // namespace softdpa::pcc
