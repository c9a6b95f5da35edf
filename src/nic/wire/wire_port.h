// UDP port 4791 of the card's address. Only one process can receive there: the first to come. The
// others keep trying, so one of them takes over soon after it has gone.
#pragma once

#include <functional>
#include <vector>

#include "base/environment.h"
#include "card/home.h"
#include "nic/link.h"
#include "nic/local_socket.h"
#include "nic/wire/udp_socket.h"

namespace softdpa::nic {

class WirePort : Pinned {
 public:
  /// Fails with in_use if the port belongs to anyone but a process of our home.
  WirePort(const roce::Gid& address, const Environment& environment, card::Home& home,
           const Epoll& sleeper);

  /// When a process that does not have the port should next call fetch().
  Nanoseconds next_attempt() const { return socket_ ? Nanoseconds::max() : next_attempt_; }

  /// Reads a batch of messages, and returns whether there were any. It is apart from what follows
  /// so that it can be inlined: after a system call, the CPU mispredicts every return.
  bool fetch(Nanoseconds now);
  /// Passes their well-formed packets with the right CRC to `take`, and counts the rest.
  void receive(const std::function<void(const Arrival&)>& take);
  /// Whether a packet is to wake the NIC's thread.
  void want_wakeups(bool wanted);
  void disown() { socket_ = {}, next_attempt_ = Nanoseconds::max(); }

 private:
  struct Slot {
    SocketAddress name;
    Ancillary ancillary;
    iovec piece;
  };
  static constexpr size_t batch = 8;

  /// False if we have the right to the port, and yet another has it.
  bool try_to_take();
  void try_again(Nanoseconds now);
  void prepare(size_t index);
  void unpack(mmsghdr& message, const Slot& slot, const std::function<void(const Arrival&)>& take);

  const roce::Gid address_;
  const Environment& environment_;
  card::Home& home_;
  const Epoll& sleeper_;
  std::unique_ptr<card::Claim> claim_;
  UdpSocket socket_;
  Nanoseconds next_attempt_{};
  bool wants_wakeups_ = true;
  int fetched_ = 0;
  std::unique_ptr<u8[]> buffer_;
  std::array<Slot, batch> slots_{};
  std::array<mmsghdr, batch> messages_{};
};

}  // namespace softdpa::nic
