#pragma once

#include <memory>

#include "base/fifo.h"
#include "roce/wire.h"

namespace softdpa::nic {

/// The largest payload that any link takes in one piece.
inline constexpr u32 max_segment = 32 * KiB;

/// Work is measured in bytes moved, plus this much for each packet, and is done in batches, so that
/// no call into the NIC takes long and every queue gets its turn.
inline constexpr u32 packet_cost = 2 * KiB;
inline constexpr u32 batch_cost = 128 * KiB;

/// An acknowledgement and an answer. More packets in a row, in one direction, are a stream.
inline constexpr u32 packets_in_an_exchange = 2;

/// Bytes that a link carries in front of the payload: a datagram's GRH.
inline u32 prefix_size(const roce::Packet& packet) {
  return packet.service() == roce::Service::ud ? sizeof(roce::Grh) : 0;
}

/// In place of a vHCA id: the packet crosses a real network, where the card has one address.
inline constexpr u32 wire_function = 0xffff;
/// The same, for a packet to that address from within the machine.
inline constexpr u32 any_function = 0xfffe;

/// A packet that has come in. None of it is trusted.
struct Arrival {
  roce::Packet packet;
  u32 function = 0;             ///< The vHCA id of the function whose address it was sent to.
  const u8* payload = nullptr;  ///< After the prefix.
  roce::Route route;            ///< Only from the wire.

  bool is_from_wire() const { return function == wire_function; }
};

struct Path;

/// The way to one peer process. Packets that it takes and cannot deliver are lost.
class Link : Pinned {
 public:
  virtual ~Link() = default;

  /// Room for the packet's prefix and payload, or null until the peer has caught up. The last of
  /// the room is kept for acknowledgements. It is followed by send(), or by nothing.
  virtual u8* reserve(const roce::Packet& packet) = 0;
  virtual void send(const roce::Packet& packet, const Path& path) = 0;
  /// A hint that more packets will follow before any answer.
  virtual void expect_more() {}
  /// Whether enough room has come free to be worth trying again.
  virtual bool has_room() = 0;
  /// Makes sure that the peer will notice what was sent.
  virtual void flush() = 0;

  virtual bool is_dead() const = 0;
  /// Whether the peer is alive, but has not yet got round to the first `count` packets. Its silence
  /// then means nothing: a card would have answered for a process that is slow or in a debugger.
  virtual bool is_behind(u64 count) const = 0;

  /// For a dead one: whether the peer's process exited in good order.
  virtual bool said_goodbye() const { return false; }

  u64 sent() const { return sent_; }

  int process = 0;  ///< The peer's, if it is known.

  // The core's book-keeping.
  Fifo<u32> waiting;  ///< The queue pairs that found no room.
  bool needs_flush = false;

 protected:
  u64 sent_ = 0;
};

struct Path {
  roce::Route route;
  u32 function = 0;
  std::shared_ptr<Link> link;  ///< Null if the route leads nowhere.

  bool is_wire() const { return function == wire_function; }
};

}  // namespace softdpa::nic
