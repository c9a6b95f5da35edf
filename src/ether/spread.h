#pragma once

#include <vector>

#include "ether/headers.h"

namespace softdpa::ether {

using HashKey = std::array<u8, 40>;

/// The key of Microsoft's verification suite, which most drivers use.
extern const HashKey default_hash_key;

/// Receive-side scaling: which bytes of a frame are hashed, and how.
struct Hashing {
  /// Bits of `fields`, with the card's values.
  static constexpr u32 source_ip = 1, destination_ip = 2, source_port = 4, destination_port = 8;
  static constexpr u32 addresses = 3, ports = 12;

  bool ipv4 = false, ipv6 = false;  ///< Other frames hash to 0.
  bool tcp = false, udp = false;    ///< The ports of others are left out.
  u32 fields = 0;
  bool symmetric = false;  ///< Both directions of a flow have the same hash.
  HashKey key = default_hash_key;
};

/// Where steering can send a frame, which a card calls a TIR: to one raw queue pair, or to the one
/// of several that the frame's Toeplitz hash picks. It names them by number, so it may outlive
/// them.
class Spread {
 public:
  explicit Spread(u32 queue) : queues_{queue} {}
  /// Fails if there are no queues.
  Spread(std::vector<u32> queues, const Hashing& hashing);

  std::span<const u32> queues() const { return queues_; }
  bool hashes() const { return !table_.empty(); }
  u32 hash(const Headers& headers) const { return hashes() ? toeplitz(headers) : 0; }
  u32 queue_for(u32 frame_hash) const { return queues_[frame_hash % queues_.size()]; }

 private:
  u32 toeplitz(const Headers& headers) const;

  std::vector<u32> queues_;
  Hashing hashing_;
  /// What each value of each byte of the input adds to the hash.
  std::vector<std::array<u32, 256>> table_;
};

}  // namespace softdpa::ether
