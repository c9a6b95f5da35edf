// What a reaction point is told, and what it answers.
#pragma once

#include <array>

#include "base/types.h"

namespace softdpa::pcc {

inline constexpr u32 max_rate = 1U << 20;  ///< The port's speed.
inline constexpr u32 max_ports = 4;
inline constexpr u32 slot_count = 16;
inline constexpr u32 internal_slot = 15;
inline constexpr u32 max_header_words = 4;

enum class EventType : u8 { cnp = 2, tx = 3, ack = 4, nack = 5, rtt = 6 };
enum class NackCause : u8 { none, receiver_not_ready, out_of_sequence, duplicate_read };

/// The bytes of the answer to a probe. pcc/probe.h makes them.
using Response = std::array<u8, 12>;

/// One event, which may stand for many packets.
struct Event {
  EventType type = EventType::tx;
  u8 port = 0;
  u8 slot = 0;
  NackCause cause = NackCause::none;
  bool probe_sent = false;  ///< TX: the probe that was asked for left with these packets.
  u8 peer_port_type = 0;    ///< RTT: see port_type_of().
  u16 vhca_id = 0;
  u32 flow_tag = 0;
  u32 qpn = 0;
  u32 first_timestamp = 0;  ///< Nanoseconds.
  u32 timestamp = 0;
  u32 first_sn = 0;
  u32 sn = 0;
  u32 count = 1;  ///< Of packets, ACKs, NACKs or CNPs.
  u32 bytes = 0;  ///< TX: on the wire.
  Response response{};
};

/// What is kept for a flow between its events. A new flow's is zero.
struct FlowContext {
  std::array<u32, 12> words{};
  std::array<u32, max_header_words> custom_header{};  ///< For its CCMAD probes.
};

struct Verdict {
  u32 rate = max_rate;       ///< From 1 to max_rate.
  bool wants_probe = false;  ///< False does not withdraw an earlier request.
  u8 probe_format = 0;       ///< One of the host's slots of formats.
  u32 instructions = 0;      ///< That the handler took.
};

}  // namespace softdpa::pcc
