// RTT probes, and the answer that a NIC gives when no program does.
#pragma once

#include <span>
#include <vector>

#include "card/address.h"
#include "pcc/event.h"

namespace softdpa::pcc {

enum class ProbeFormat : u8 { ccmad, ifa1, ifa2 };

/// What a switch adds to an IFA probe as it leaves.
struct Hop {
  u32 device = 0;
  u16 ingress_port = 0;
  u16 egress_port = 0;
  u32 queue_bytes = 0;
  u64 arrival_ns = 0;
  u64 departure_ns = 0;
  u64 sent_bytes = 0;       ///< By the egress port, ever.
  u64 bits_per_second = 0;  ///< Of the egress port.
};

/// A probe as it reaches the notification point.
struct Probe {
  ProbeFormat format = ProbeFormat::ccmad;
  u8 port = 0;  ///< That it arrived on.
  u8 gns = 0xf;
  u8 hop_limit = 0xfe;  ///< As it was sent.
  u64 marker = 0;       ///< IFA1's.
  card::Ipv4 source{};
  card::Ipv4 destination{};
  u32 sent_ns = 0;     ///< By the sender's clock.
  u64 arrival_ns = 0;  ///< By the receiver's.
  std::span<const u32> custom_header;
  std::span<const Hop> hops;  ///< In the order of the path.
};

struct Frame {
  std::vector<u8> bytes;
  u32 l4_offset = 0;
  u32 payload_offset = 0;
  u8 ttl = 0;
};

/// Lays a probe out as an Ethernet frame, in place of what `frame` held.
void write_frame(const Probe& probe, Frame& frame);

/// The NIC's own answer: the probe's time, and when it arrived and was answered.
Response stamp_response(u32 sent_ns, u32 arrival_ns, u32 reply_ns);

/// 0 to 6 for up to 25, 40, 50, 100, 200, 400 and 800 Gb/s.
u8 port_type_of(u64 bits_per_second);

}  // namespace softdpa::pcc
