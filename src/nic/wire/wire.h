// The card's place on a real network: RoCEv2 over UDP.
//
// Every process sends for itself. The one that has the port checks what comes in, and passes what
// is for another process on over their local link, wrapped in a packet to QP 0.
#pragma once

#include "nic/key_table.h"
#include "nic/wire/wire_link.h"
#include "nic/wire/wire_port.h"

namespace softdpa::nic {

class Core;

inline constexpr u32 forwarding_qp = 0;

class Wire : Pinned {
 public:
  using Take = std::function<void(const Arrival&)>;

  Wire(Core& core, const roce::Gid& address, card::Home& home, const Epoll& sleeper);

  const roce::Gid& address() const { return address_; }
  /// It leads nowhere if the destination is not a unicast address of our family.
  Path path_to(roce::Route route) const;
  /// Why nothing comes back from there.
  const char* why_silent(const Path& path) const;

  /// What a peer's socket holds, if its machine is set up like ours.
  u32 peer_capacity() const { return link_->socket_capacity(); }

  /// As KeyTable::gather, for a segment that is sent next. If it can, it passes over `to` and makes
  /// the packets straight from the memory, which saves a copy.
  Refusal gather(const Path& path, const roce::Packet& segment, u32 domain,
                 std::span<const Sge> list, u32 offset, u8* to, u32 needed);

  /// Passes what the port has fetched for this process to `take`. Returns the cost of forwarding
  /// the rest.
  u32 receive(const Take& take);
  /// The same, for a packet that came to `forwarding_qp`.
  void unwrap(const Arrival& wrapper, const Take& take);

  /// For a step by a thread that keeps polling. It often answers what it receives, and a system
  /// call for the acknowledgement alone would nearly double the latency.
  void hold_acknowledgements(bool hold);

  WirePort& port() { return port_; }
  const WirePort& port() const { return port_; }
  void disown();

 private:
  void forward(const Arrival& arrival, u32 qp);
  void deliver(const Arrival& arrival, const Take& take);

  Core& core_;
  const roce::Gid address_;
  const std::shared_ptr<WireLink> link_;
  WirePort port_;
  std::vector<u8> datagram_;
};

}  // namespace softdpa::nic
