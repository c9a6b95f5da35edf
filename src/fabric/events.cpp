// An event is handled a fixed latency after it arises, and takes in all of its type that the flow
// has until then. RTT events are never merged. How a card times this is not public.
#include "fabric/hosts.h"

namespace softdpa::fabric {

void Hosts::note(Flow& flow, pcc::EventType type, u32 sn, u32 bytes) {
  if (!programs_.wants(type)) return;
  PendingEvent& event = flow.pending(type);
  const Tick now = calendar_.now();
  if (event.count == 0) {
    event = {.first_sn = sn, .first = now, .due = now + options_.event_latency / nanosecond};
    if (type == pcc::EventType::tx) event.due = std::max(event.due, flow.next_tx_event);
    Item* const timer = calendar_.make(Item::Kind::event, flow.id);
    timer->code = static_cast<u8>(type);
    calendar_.add(timer, event.due);
  }
  ++event.count;
  event.bytes = std::min<u32>(event.bytes + bytes, GiB);
  event.sn = sn;
  event.last = now;
}

[[gnu::noinline]] void Hosts::event_due(Item* timer) {
  Flow& flow = *flows_[timer->flow];
  const auto type = static_cast<pcc::EventType>(timer->code);
  calendar_.recycle(timer);
  if (flow.pending(type).due == calendar_.now()) tell(flow, type);
}

void Hosts::tell(Flow& flow, pcc::EventType type) {
  const PendingEvent pending = std::exchange(flow.pending(type), {});
  if (pending.count == 0) return;
  pcc::Event event{.type = type,
                   .first_timestamp = static_cast<u32>(network_.clock_ns(pending.first)),
                   .timestamp = static_cast<u32>(network_.clock_ns(pending.last)),
                   .first_sn = pending.first_sn,
                   .sn = pending.sn,
                   .count = pending.count,
                   .bytes = pending.bytes};
  if (type == pcc::EventType::nack) event.cause = pcc::NackCause::out_of_sequence;
  if (type == pcc::EventType::tx) {
    event.probe_sent = std::exchange(flow.probe_sent, false);
    flow.next_tx_event = calendar_.now() + options_.event_interval / nanosecond;
  }
  react(flow, event);
}

[[gnu::noinline]] void Hosts::rtt_event_due(Item* timer) {
  Flow& flow = *flows_[timer->flow];
  const ProbeRecord& record = network_.record_of(*timer);
  const u32 arrival = network_.clock_ns(record.answered);
  const BitsPerSecond peer = scenario_.topology.links[network_.link_of(**flow.reverse_path())].rate;
  pcc::Event event{.type = pcc::EventType::rtt,
                   .peer_port_type = pcc::port_type_of(peer),
                   .first_timestamp = arrival,
                   .timestamp = arrival,
                   .response = record.response};
  network_.discard(timer);
  // Algorithms expect to hear that a probe has left before they hear its answer.
  if (flow.probe_sent) tell(flow, pcc::EventType::tx);
  if (programs_.wants(event.type)) react(flow, event);
}

void Hosts::react(Flow& flow, pcc::Event& event) {
  if (flow.state == Flow::State::ended) return;
  event.slot = flow.slot;
  event.flow_tag = flow.id + 1;
  event.qpn = flow.id + 0x100;
  const pcc::Verdict verdict = programs_.react(nic_of(flow), flow.context, event);
  flow.wants_probe |= verdict.wants_probe;
  set_rate(flow, verdict.rate);
}

}  // namespace softdpa::fabric
