#include "pcc/live/network.h"

#include <algorithm>
#include <cmath>

#include "roce/packet.h"

namespace softdpa::pcc {
namespace {

/// Cards measure 2.1 to 4.8 microseconds through one idle switch.
constexpr Nanoseconds one_way{1'551};
constexpr Nanoseconds cnp_interval{4'000};
/// When the host affords only longer steps, the queues still move by no more than this in each, so
/// that the algorithm gets to react as often as it expects to.
constexpr Nanoseconds longest_pour{20'000};
constexpr size_t max_returning = 1024;

double bytes_per_ns(const card::PortSettings& port) {
  return static_cast<double>(port.speed) / 8e9;
}

double length_of(Nanoseconds time) {
  return static_cast<double>(time.count());
}

u32 stamp_of(Nanoseconds time) {
  return static_cast<u32>(time.count());
}

}  // namespace

void Network::Queue::drain(const card::PortSettings& port, double nanoseconds) {
  const double out = std::min(bytes + inflow, bytes_per_ns(port) * nanoseconds);
  // A full queue pauses its senders, as PFC does, and drops nothing.
  bytes = std::min(bytes + inflow - out, static_cast<double>(port.queue));
  passing = inflow > 0 ? out / inflow : 1;
  carried += out;
  inflow = 0;
}

void Network::play(std::span<LiveFlow* const> flows, Nanoseconds from, Nanoseconds to, u32 steps) {
  if (played_until_ != Nanoseconds() && from > played_until_)
    pour({}, length_of(from - played_until_));
  played_until_ = to;
  loads_.resize(flows.size());
  for (size_t i = 0; i < flows.size(); ++i) {
    const Traffic& traffic = flows[i]->traffic;
    choose_slot(*flows[i]);
    loads_[i] = {.packets = traffic.packets, .acks = traffic.acks};
    loads_[i].demand =
        traffic.held ? HUGE_VAL : static_cast<double>(traffic.bytes) / length_of(to - from);
  }

  for (Step step{from, from, steps, steps}; step.left != 0; --step.left) {
    step.start = step.end;
    step.end += (to - step.end) / step.left;
    clock_.set(step.end);
    for (size_t i = 0; i < flows.size(); ++i) {
      LiveFlow& flow = *flows[i];
      deliver_returning(flow, step.end);
      send(flow, loads_[i].packets, step);
      acknowledge(flow, loads_[i].acks, step);
      loads_[i].rates += flow.rate;
    }
    pour(flows, length_of(std::min(step.end - step.start, longest_pour)));
  }

  for (size_t i = 0; i < flows.size(); ++i) {
    LiveFlow& flow = *flows[i];
    flow.granted = flow.traffic.held ? loads_[i].rates / steps : flow.rate;
    flow.traffic = {};
  }
}

void Network::choose_slot(LiveFlow& flow) const {
  const u32 port = flow.source->port;
  if (!flow.negotiated ||
      (flow.slot != internal_slot && point_.slots().at(port, flow.slot).enabled))
    return;
  const u8 slot = point_.slots().first_enabled(port);
  if (std::exchange(flow.slot, slot) != slot) flow.context = {};
}

void Network::deliver_returning(LiveFlow& flow, Nanoseconds now) {
  for (; !flow.returning.empty() && flow.returning.front().first <= now; flow.returning.pop_front())
    deliver(flow, flow.returning.front().second);
}

void Network::send(LiveFlow& flow, u32 packets_in_stretch, const Step& step) {
  Traffic& traffic = flow.traffic;
  const u32 before = traffic.packets;
  traffic.packets = step.remainder_of(packets_in_stretch);
  const u32 packets = before - traffic.packets;
  if (packets == 0) return;
  const u64 bytes =
      traffic.bytes / before * packets + (traffic.packets == 0 ? traffic.bytes % before : 0);
  traffic.bytes -= bytes;
  add_to(board_.ports[flow.source->port].sent_bytes, bytes);
  if (flow.destination_port != no_port)
    add_to(board_.ports[flow.destination_port].received_bytes, bytes);

  const std::optional<u8> probe_format = std::exchange(flow.wanted_probe, std::nullopt);
  const u32 last = traffic.sent_sn - traffic.packets;
  const Event event{.probe_sent = probe_format.has_value(),
                    .first_timestamp = stamp_of(packets > 1 ? step.start : step.end),
                    .timestamp = stamp_of(step.end),
                    .first_sn = (last - packets + 1) & roce::psn_mask,
                    .sn = last & roce::psn_mask,
                    .count = packets,
                    .bytes = static_cast<u32>(std::min<u64>(bytes, UINT32_MAX))};
  if (probe_format) probe(flow, *probe_format, step.end);
  mark(flow, event, step);
  deliver(flow, event);
}

void Network::acknowledge(LiveFlow& flow, u32 acks_in_stretch, const Step& step) {
  Traffic& traffic = flow.traffic;
  Event event{.first_timestamp = stamp_of(step.end), .timestamp = stamp_of(step.end)};
  const u32 later = step.remainder_of(acks_in_stretch);
  // The last one has the real number, and none overtakes the event of the packets that it is for.
  const u32 sent = (traffic.sent_sn - traffic.packets) & roce::psn_mask;
  const bool all_sent = traffic.packets == 0 || roce::psn_distance(traffic.acked_sn, sent) >= 0;
  if (traffic.acks > later && (later != 0 || all_sent)) {
    event.type = EventType::ack;
    event.count = std::exchange(traffic.acks, later) - later;
    event.sn = all_sent ? traffic.acked_sn : sent;
    event.first_sn = event.count > 1 ? (flow.acked_sn + 1) & roce::psn_mask : event.sn;
    flow.acked_sn = event.sn;
    deliver(flow, event);
  }
  if (traffic.nacks != 0 && step.left == 1) {
    event.type = EventType::nack;
    event.cause = traffic.nack_cause;
    event.count = traffic.nacks;
    event.first_sn = event.sn = traffic.nacked_sn;
    deliver(flow, event);
  }
}

void Network::mark(LiveFlow& flow, const Event& sent, const Step& step) {
  const u32 from = flow.source->port;
  const u32 to = flow.destination_port;
  double chance = ports_[from].chance_of_mark(sending_[from].bytes);
  if (to != no_port) chance = std::max(chance, ports_[to].chance_of_mark(receiving_[to].bytes));
  flow.marks += chance * sent.count;
  if (flow.marks < 1) return;
  const auto marks = static_cast<u32>(flow.marks);
  flow.marks -= marks;
  const u32 cnps = std::clamp<i64>((step.end - step.start) / cnp_interval, 1, marks);
  if (flow.returning.size() >= max_returning) return board_.count(NicCounter::cnp_dropped, cnps);
  board_.count(NicCounter::cnps, cnps);
  const Nanoseconds due = step.end + queueing_delay(flow) + 2 * one_way;
  flow.returning.emplace_back(due, Event{.type = EventType::cnp,
                                         .first_timestamp = stamp_of(due),
                                         .timestamp = stamp_of(due),
                                         .first_sn = sent.first_sn,
                                         .sn = sent.sn,
                                         .count = cnps});
}

void Network::probe(LiveFlow& flow, u8 format_slot, Nanoseconds now) {
  if (flow.returning.size() >= max_returning) return board_.count(NicCounter::rtt_dropped);
  const u32 to = flow.destination_port != no_port ? flow.destination_port : flow.source->port;
  const Nanoseconds arrival = now + queueing_delay(flow) + one_way;
  const Hop hop = bottleneck(flow, now);
  board_.count(NicCounter::requests_made, 1, flow.source->port);
  const std::optional<Response> response =
      responder_.answer({.port = static_cast<u8>(to),
                         .source = flow.source->ipv4,
                         .destination = flow.destination,
                         .sent_ns = stamp_of(now),
                         .arrival_ns = static_cast<u64>(arrival.count()),
                         .custom_header = flow.context.custom_header,
                         .hops = {&hop, 1}},
                        format_slot);
  board_.count(response ? NicCounter::responses_made : NicCounter::requests_lost, 1, to);
  if (!response) return;
  flow.returning.emplace_back(arrival + one_way,
                              Event{.type = EventType::rtt,
                                    .peer_port_type = port_type_of(ports_[to].speed),
                                    .timestamp = stamp_of(arrival + one_way),
                                    .response = *response});
}

Nanoseconds Network::queueing_delay(const LiveFlow& flow) const {
  const u32 from = flow.source->port;
  const u32 to = flow.destination_port;
  double delay = sending_[from].bytes / bytes_per_ns(ports_[from]);
  if (to != no_port) delay += receiving_[to].bytes / bytes_per_ns(ports_[to]);
  return Nanoseconds(static_cast<i64>(delay));
}

// A probe carries one switch's record: that of the longer of its two queues.
Hop Network::bottleneck(const LiveFlow& flow, Nanoseconds now) const {
  const u32 from = flow.source->port;
  const u32 to = flow.destination_port;
  const bool at_source = to == no_port || sending_[from].bytes > receiving_[to].bytes;
  const u32 port = at_source ? from : to;
  const Queue& queue = (at_source ? sending_ : receiving_)[port];
  return {.device = 1,
          .ingress_port = static_cast<u16>(from),
          .egress_port = static_cast<u16>(at_source ? max_ports + port : port),
          .queue_bytes = static_cast<u32>(queue.bytes),
          .arrival_ns = static_cast<u64>(now.count()),
          .departure_ns = static_cast<u64>(poured_ns_),
          .sent_bytes = static_cast<u64>(queue.carried),
          .bits_per_second = ports_[port].speed};
}

void Network::pour(std::span<LiveFlow* const> flows, double nanoseconds) {
  poured_ns_ += nanoseconds;
  for (size_t i = 0; i < flows.size(); ++i) {
    const u32 port = flows[i]->source->port;
    const double allowed = bytes_per_ns(ports_[port]) * flows[i]->rate / max_rate;
    loads_[i].offered = std::min(loads_[i].demand, allowed) * nanoseconds;
    sending_[port].inflow += loads_[i].offered;
  }
  for (u32 port = 0; port < max_ports; ++port) sending_[port].drain(ports_[port], nanoseconds);
  for (size_t i = 0; i < flows.size(); ++i) {
    if (flows[i]->destination_port == no_port) continue;
    receiving_[flows[i]->destination_port].inflow +=
        loads_[i].offered * sending_[flows[i]->source->port].passing;
  }
  for (u32 port = 0; port < max_ports; ++port) receiving_[port].drain(ports_[port], nanoseconds);
}

void Network::deliver(LiveFlow& flow, Event event) {
  if (!point_.wants(event.type)) return;
  event.port = flow.source->port;
  event.slot = flow.slot;
  event.vhca_id = flow.source->vhca_id;
  event.flow_tag = flow.tag;
  event.qpn = flow.qpn;
  const std::optional<Verdict> verdict = point_.handle(flow.context, event);
  if (!verdict) return;
  ++(flow.slot == internal_slot ? bypassing_events_ : slot_events_);
  board_.count(event.type == EventType::tx ? NicCounter::tx_handled : NicCounter::rx_handled);
  flow.rate = verdict->rate;
  if (verdict->wants_probe) flow.wanted_probe = verdict->probe_format;
}

}  // namespace softdpa::pcc
