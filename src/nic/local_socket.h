// The system calls behind local links. None of them blocks, and none is a cancellation point, since
// they are made under the NIC's lock on the application's threads.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "base/clock.h"
#include "base/unix_socket.h"

namespace softdpa::nic {

/// What the writer of a new link sends to its reader.
struct Greeting {
  u32 version = 0;
  Fd memory;
  Fd bell;
};

bool send_greeting(const Fd& socket, const Greeting& greeting);
std::optional<Greeting> receive_greeting(const Fd& socket);
/// Discards what has come in, and tells whether the other end has gone.
bool drain_and_check_hangup(const Fd& socket);

/// A memory file whose size can never change, so that a mapping of it cannot fault.
Fd make_sealed_memory(size_t size);
bool is_sealed_memory(const Fd& file, size_t size);

Fd make_bell();
void ring_bell(const Fd& bell);
void nudge(const Fd& socket);

class Epoll {
 public:
  Epoll();
  const Fd& fd() const { return fd_; }

  /// A bell is reported once for each time that it is rung; anything else while it is readable.
  void add(const Fd& fd, bool is_bell = false) const;
  void remove(const Fd& fd) const;
  /// Waits for at most `timeout`, for ever if that is the maximum. Returns what is ready.
  std::span<const int> wait(Nanoseconds timeout);
  void close() { fd_ = {}; }

 private:
  Fd fd_;
  std::array<int, 32> ready_{};
};

}  // namespace softdpa::nic
