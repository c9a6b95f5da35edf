#include "fabric/network.h"

#include <algorithm>
#include <cmath>

namespace softdpa::fabric {
namespace {

constexpr u32 pause_bytes = 84;
constexpr u32 telemetry_bytes = 32;
constexpr size_t max_telemetry_hops = 16;

constexpr Tick tick_after(Picoseconds time) {
  return (time + nanosecond - 1) / nanosecond;
}

/// The thresholds of the DCQCN paper at 40 Gb/s, as the same delays at any speed.
void set_thresholds(Port& port, const SwitchOptions& options, BitsPerSecond rate) {
  if (!options.ecn) {
    port.ecn_min = port.ecn_max = UINT32_MAX;
    return;
  }
  const u32 low = 5 * KiB * rate / (40 * gbps);
  const u32 high = 200 * KiB * rate / (40 * gbps);
  port.ecn_min = options.ecn_min.value_or(std::min(low, options.ecn_max.value_or(low)));
  port.ecn_max = options.ecn_max.value_or(std::max(high, port.ecn_min));
}

}  // namespace

Network::Network(const Scenario& scenario, Calendar& calendar)
    : topology_(scenario.topology),
      options_(scenario.switches),
      frame_bytes_(std::max<u32>(wire_bytes(1 << scenario.nic.log_mtu),
                                 probe_bytes + max_telemetry_hops * telemetry_bytes)),
      clock_start_(scenario.nic.clock_start / nanosecond),
      calendar_(calendar),
      ports_(std::make_unique<Port[]>(topology_.links.size())),
      buffered_(topology_.nodes.size()),
      marking_(scenario.seed, Random::Stream::marks),
      losses_(scenario.seed, Random::Stream::losses) {
  std::vector<u16> port_counts(topology_.nodes.size());
  for (Port& port : ports()) {
    const Topology::Link& link = topology_.links[link_of(port)];
    port.byte_time = std::llround(8.0 * second * 65536 / static_cast<double>(link.rate));
    port.delay = link.delay;
    port.node = link.from;
    port.is_host = !topology_.nodes[link.from].is_switch;
    port.corrupts = link.loss > 0;
    set_thresholds(port, options_, link.rate);
    // What can still come after the packet that causes a pause: a round trip, a packet ahead of the
    // pause frame, and one that the sender had begun, with its probe.
    const u64 in_flight = ((2 * link.delay + 4 * nanosecond) << 16) / port.byte_time;
    port.headroom = options_.headroom.value_or(std::min(in_flight + 5 * frame_bytes_, 2 * GiB));
    port_numbers_.push_back(port_counts[link.from]++);
  }
}

void Network::launch(Item* packet) {
  Port& port = **packet->hop;
  port.free_at = std::max(port.free_at, calendar_.time()) + port.time_for(packet->bytes);
  port.sent_bytes += packet->bytes;
  ++counts_.hops;
  if (port.corrupts && losses_.fraction() < topology_.links[link_of(port)].loss) [[unlikely]] {
    return drop(port, packet);
  }
  ++packet->hop;
  calendar_.add(packet, tick_after(port.free_at + port.delay));
}

void Network::forward(Item* packet) {
  Port& port = **packet->hop;
  if (packet->kind == Item::Kind::probe) record_of(*packet).at_switch = calendar_.now();
  if (port.queue.empty() && !port.paused && calendar_.has_come(port.free_at)) {
    return depart(port, packet);
  }
  if (!admit(port, *packet->hop[-1], packet->bytes)) [[unlikely]] {
    return drop(port, packet);
  }
  port.queue.push(packet);
  port.queued_bytes += packet->bytes;
  port.peak_bytes = std::max(port.peak_bytes, port.queued_bytes);
  notify_when_free(port);
}

void Network::serve(Port& port) {
  if (port.paused || port.queue.empty()) return;
  if (calendar_.has_come(port.free_at)) {
    Item* const packet = port.queue.pop();
    port.queued_bytes -= packet->bytes;
    release(port, *packet->hop[-1], packet->bytes);
    // Marking on the way out, by the queue that is left, tells the sender soonest.
    if (port.queued_bytes > port.ecn_min && packet->kind == Item::Kind::data && should_mark(port)) {
      packet->marked = true;
      ++port.marks;
      ++counts_.marks;
    }
    depart(port, packet);
  }
  if (!port.queue.empty()) notify_when_free(port);
}

void Network::notify_when_free(Port& port) {
  if (port.notice_due || port.paused) return;
  port.notice_due = true;
  Item* const notice = calendar_.make(Item::Kind::port_free);
  notice->port = &port;
  calendar_.add(notice, std::max(calendar_.now(), port.free_at / nanosecond));
}

void Network::depart(Port& port, Item* packet) {
  if (packet->kind == Item::Kind::probe) [[unlikely]] {
    add_telemetry(port, *packet);
  }
  launch(packet);
}

bool Network::should_mark(const Port& port) {
  return port.queued_bytes > port.ecn_max ||
         marking_.fraction() * (port.ecn_max - port.ecn_min) <
             options_.ecn_probability * (port.queued_bytes - port.ecn_min);
}

/// The dynamic threshold of Choudhury and Hahne.
u32 Network::share_of(u32 node) const {
  return std::min<i64>(static_cast<i64>(options_.alpha * (options_.buffer - buffered_[node])), GiB);
}

/// Without PFC the threshold bounds each output queue. With it, it bounds what each input has
/// brought; beyond that the sender is paused, and what is still on its way goes to the headroom.
bool Network::admit(Port& port, Port& ingress, u32 bytes) {
  u32& buffered = buffered_[port.node];
  const bool fits = buffered + bytes <= options_.buffer;
  if (!options_.pfc) {
    if (!fits || port.queued_bytes > share_of(port.node)) return false;
  } else if (fits && !ingress.told_to_pause &&
             ingress.held + bytes <= std::min(share_of(port.node), options_.pfc_threshold)) {
    ingress.held += bytes;
  } else {
    const bool has_room = ingress.headroom_used + bytes <= ingress.headroom;
    if (has_room) ingress.headroom_used += bytes;
    // Only a packet that leaves ends a pause, so there must be one.
    const bool holds_any = ingress.held + ingress.headroom_used != 0;
    if (!ingress.told_to_pause && holds_any) signal(ingress, Item::Kind::pause);
    return has_room;
  }
  buffered += bytes;
  return true;
}

void Network::release(Port& port, Port& ingress, u32 bytes) {
  const u32 from_headroom = std::min(bytes, ingress.headroom_used);
  buffered_[port.node] -= bytes - from_headroom;
  if (!options_.pfc) return;
  ingress.headroom_used -= from_headroom;
  ingress.held -= bytes - from_headroom;
  if (!ingress.told_to_pause || ingress.headroom_used != 0) [[likely]] {
    return;
  }
  const u32 limit = std::min(share_of(port.node), options_.pfc_threshold);
  if (ingress.held == 0 || ingress.held + 2 * frame_bytes_ <= limit) {
    signal(ingress, Item::Kind::resume);
  }
}

/// A PFC frame waits only for the packet that is being sent.
[[gnu::noinline]] void Network::signal(Port& ingress, Item::Kind kind) {
  ingress.told_to_pause = kind == Item::Kind::pause;
  ingress.pauses += ingress.told_to_pause;
  counts_.pauses += ingress.told_to_pause;
  Port& back = ports_[link_of(ingress) ^ 1];
  const Picoseconds now = calendar_.time();
  const Picoseconds length = back.time_for(pause_bytes);
  const Picoseconds start = std::clamp(back.free_at, now, now + back.time_for(frame_bytes_));
  back.free_at = std::max(back.free_at, now) + length;
  Item* const frame = calendar_.make(kind);
  frame->port = &ingress;
  calendar_.add(frame, tick_after(start + length + back.delay));
}

[[gnu::noinline]] void Network::add_telemetry(Port& port, Item& probe) {
  ProbeRecord& record = record_of(probe);
  if (!record.collects_hops || record.hops.size() == max_telemetry_hops) return;
  record.hops.push_back({.device = port.node,
                         .ingress_port = port_numbers_[link_of(*probe.hop[-1]) ^ 1],
                         .egress_port = port_numbers_[link_of(port)],
                         .queue_bytes = port.queued_bytes,
                         .arrival_ns = clock_ns(record.at_switch),
                         .departure_ns = clock_ns(calendar_.now()),
                         .sent_bytes = port.sent_bytes,
                         .bits_per_second = topology_.links[link_of(port)].rate});
  probe.bytes += telemetry_bytes;
}

[[gnu::noinline]] void Network::drop(Port& port, Item* packet) {
  ++port.drops;
  ++counts_.drops;
  discard(packet);
}

ProbeRecord& Network::add_record(Item& probe) {
  if (spare_records_.empty()) {
    spare_records_.push_back(records_.size());
    records_.emplace_back();
  }
  probe.number = spare_records_.back();
  spare_records_.pop_back();
  record_of(probe).hops.clear();
  return record_of(probe);
}

void Network::discard(Item* item) {
  using enum Item::Kind;
  if (item->kind == probe || item->kind == probe_response || item->kind == rtt_event) {
    spare_records_.push_back(item->number);
  }
  calendar_.recycle(item);
}

}  // namespace softdpa::fabric
