// Links and switches. A switch stores and forwards, and queues at its outputs.
//
// A packet that finds its port free leaves at once, and costs one item of the calendar for the hop.
// Only one that must wait takes buffer, until it starts to leave, and makes the port ask to be told
// when it is free. Acknowledgements and the like have strict priority and no limit, so they need no
// queue: each takes the port's next free moment.
#pragma once

#include "fabric/calendar.h"
#include "fabric/random.h"
#include "fabric/scenario.h"

namespace softdpa::fabric {

/// Preamble and gap 20, Ethernet 18, IPv4 20, UDP 8, BTH 12, ICRC 4.
inline constexpr u32 header_bytes = 82;
inline constexpr u32 acknowledgement_bytes = header_bytes + 4;
inline constexpr u32 cnp_bytes = header_bytes + 16;
inline constexpr u32 probe_bytes = header_bytes + 8 + 256;

constexpr u32 wire_bytes(u32 payload) {
  return header_bytes + align_up(payload, 4);
}

/// The sending end of a link, with what the receiving switch counts for that link.
struct alignas(64) Port {
  Picoseconds free_at = 0;
  u64 byte_time = 0;  ///< In picoseconds, with 16 fraction bits.
  Picoseconds delay = 0;
  u64 sent_bytes = 0;
  Chain<Item> queue;
  u32 queued_bytes = 0;
  u32 node = 0;
  bool paused = false;
  bool notice_due = false;  ///< A port_free is in the calendar.
  bool is_host = false;
  bool corrupts = false;
  u32 peak_bytes = 0;

  u32 ecn_min = 0;
  u32 ecn_max = 0;
  u32 held = 0;  ///< Bytes from this link in the receiver's shared buffer.
  u32 headroom_used = 0;
  u32 headroom = 0;
  bool told_to_pause = false;
  u64 marks = 0;
  u64 drops = 0;
  u64 pauses = 0;  ///< Sent to it.

  Picoseconds time_for(u32 bytes) const { return bytes * byte_time >> 16; }
};

/// What a probe and its response carry.
struct ProbeRecord {
  bool collects_hops = false;
  u32 sent_ns = 0;
  Tick at_switch = 0;
  Tick answered = 0;
  std::array<u32, pcc::max_header_words> custom_header{};
  std::vector<pcc::Hop> hops;
  pcc::Response response{};
};

struct NetworkCounts {
  u64 hops = 0;
  u64 marks = 0;
  u64 drops = 0;
  u64 pauses = 0;
};

class Network : Pinned {
 public:
  Network(const Scenario& scenario, Calendar& calendar);

  /// In the order of the topology's links.
  std::span<Port> ports() { return {ports_.get(), topology_.links.size()}; }
  u32 link_of(const Port& port) const { return &port - ports_.get(); }
  const NetworkCounts& counts() const { return counts_; }
  /// What every NIC's and switch's clock shows.
  u64 clock_ns(Tick at) const { return clock_start_ + at; }

  /// Sends a packet on its next hop, as soon as that port is free.
  void launch(Item* packet);
  /// A packet that queues has reached a switch.
  void forward(Item* packet);
  /// Sends from a switch's queue, if the port can.
  void serve(Port& port);
  /// Has a port_free handled when the port is, unless one will be anyway.
  void notify_when_free(Port& port);

  /// A record for a new probe, in `number`. It is given back by discard().
  ProbeRecord& add_record(Item& probe);
  ProbeRecord& record_of(const Item& probe) { return records_[probe.number]; }
  void discard(Item* item);

 private:
  void depart(Port& port, Item* packet);
  bool admit(Port& port, Port& ingress, u32 bytes);
  void release(Port& port, Port& ingress, u32 bytes);
  u32 share_of(u32 node) const;
  void signal(Port& ingress, Item::Kind kind);
  bool should_mark(const Port& port);
  void add_telemetry(Port& port, Item& probe);
  void drop(Port& port, Item* packet);

  const Topology& topology_;
  const SwitchOptions options_;
  const u32 frame_bytes_;  ///< Of the longest packet.
  const u64 clock_start_;
  Calendar& calendar_;
  std::unique_ptr<Port[]> ports_;
  std::vector<u16> port_numbers_;  ///< Within their nodes.
  std::vector<u32> buffered_;      ///< By node.
  std::vector<ProbeRecord> records_;
  std::vector<u32> spare_records_;
  Random marking_;
  Random losses_;
  NetworkCounts counts_;
};

}  // namespace softdpa::fabric
