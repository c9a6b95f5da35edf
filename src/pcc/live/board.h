// What the NICs of all processes share with the active reaction point.
//
// A sender keeps running totals for each of its flows, and reads back a rate. The reaction point
// turns the differences into events. So there is no queue to overflow and no lock to die in: when
// it is slow, its events stand for more packets, as a card's do.
#pragma once

#include "base/clock.h"
#include "card/shared_file.h"
#include "pcc/guest.h"

namespace softdpa::pcc {

inline constexpr u32 max_live_flows = 8192;
inline constexpr u8 no_port = 0xff;  ///< For a destination that is not on this card.

/// Who is ACTIVE in a role has its slot of this resource, and listens at its socket.
inline constexpr const char* role_resource = "pcc-role";
inline std::string role_socket(card::Home& home, Role role) {
  return home.socket_path(role == Role::reaction ? "pcc-rp" : "pcc-np");
}

/// What pcc_counters.sh shows. Those by port are followed by port 1's.
enum class NicCounter {
  cnps,
  mad_requests,
  mad_responses,
  tx_dropped,
  tx_probe_dropped,
  ack_dropped,
  nack_dropped,
  cnp_dropped,
  rtt_dropped,
  tx_handled,
  rx_handled,
  requests_lost,
  responses_lost = requests_lost + 2,
  requests_made = responses_lost + 2,
  responses_made = requests_made + 2,
  end = responses_made + 2
};

struct alignas(64) FlowEntry {
  static constexpr u64 vacant = 0;
  static constexpr u64 filling = 1;

  /// Otherwise a number that no other flow had. The sender takes a vacant entry, and publishes what
  /// it filled in by storing that number. The reaction point may vacate it at any time, and the
  /// sender then takes another.
  std::atomic<u64> owner;

  // The sender writes these.
  std::atomic<u32> qpn;
  std::atomic<u32> source;  ///< IPv4 addresses.
  std::atomic<u32> destination;
  std::atomic<bool> negotiated;
  std::atomic<bool> closed;
  std::atomic<u8> nack_cause;
  std::atomic<u64> bytes;  ///< On the wire.
  std::atomic<u32> packets;
  std::atomic<u32> acks;
  std::atomic<u32> nacks;
  std::atomic<u32> sent_sn;
  std::atomic<u32> acked_sn;
  std::atomic<u32> nacked_sn;
  std::atomic<i64> held_until;  ///< It has more to send, and waits for its turn until then.

  /// The reaction point writes this. 0 until it has seen the flow.
  alignas(64) std::atomic<u32> rate;
};

struct BoardContents {
  struct alignas(64) Port {
    /// When all that was let through so far will have passed.
    std::atomic<i64> sending_until;
    std::atomic<i64> receiving_until;
    /// Of the flows that the reaction point has seen.
    std::atomic<u64> sent_bytes;
    std::atomic<u64> received_bytes;
  };

  std::array<Port, max_ports> ports;
  std::array<std::atomic<u64>, static_cast<size_t>(NicCounter::end)> counters;
  std::atomic<u64> flows_ever;
  std::atomic<u32> flows_end;            ///< Entries from here on are vacant.
  alignas(64) std::atomic<bool> dozing;  ///< Whoever clears it wakes the reaction point.
  std::array<FlowEntry, max_live_flows> flows;

  void count(NicCounter counter, u64 amount = 1, u32 port = 0) {
    counters.at(static_cast<size_t>(counter) + port % 2)
        .fetch_add(amount, std::memory_order_relaxed);
  }
};

class Board : public card::SharedFile<BoardContents> {
 public:
  explicit Board(card::Home& home) : SharedFile(home, "pcc-1") {}
};

/// For a total that only one thread writes.
template <class T>
void add_to(std::atomic<T>& total, u64 amount) {
  total.store(static_cast<T>(total.load(std::memory_order_relaxed) + amount),
              std::memory_order_release);
}

}  // namespace softdpa::pcc
