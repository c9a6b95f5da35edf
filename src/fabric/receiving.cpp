#include "fabric/hosts.h"

namespace softdpa::fabric {

void Hosts::reply(Flow& flow, Item* packet, u32 bytes) {
  packet->hop = flow.reverse_path();
  packet->bytes = bytes;
  network_.launch(packet);
}

void Hosts::receive_data(Item* packet) {
  Flow& flow = *flows_[packet->flow];
  // Its goodput is over its lifetime, so what the queues still held must not count.
  if (flow.ending == Flow::Ending::stopped) return calendar_.recycle(packet);
  const u64 before = flow.delivered;
  flow.responder.receive({.opcode = packet->code,
                          .flags = packet->flags,
                          .log_mtu = options_.log_mtu,
                          .psn = packet->number,
                          .length = packet->payload},
                         nullptr);
  counts_.delivered += flow.delivered - before;

  if (packet->marked && calendar_.now() >= flow.next_cnp) {
    flow.next_cnp = calendar_.now() + options_.cnp_interval / nanosecond;
    ++counts_.cnps;
    Item* const cnp = calendar_.make(Item::Kind::cnp, flow.id);
    cnp->number = packet->number;
    reply(flow, cnp, cnp_bytes);
  }
  if (!flow.responder.owes()) return calendar_.recycle(packet);

  roce::Packet answer;
  flow.responder.peek(answer, 0);
  flow.responder.sent(answer);
  packet->kind = Item::Kind::acknowledgement;
  packet->number = answer.psn;
  packet->code = answer.syndrome;
  reply(flow, packet, acknowledgement_bytes);
  if (flow.plan.chunk != 0) pass_on_chunks(flow);
}

/// A chunk ends a message, and so is always answered.
[[gnu::noinline]] void Hosts::pass_on_chunks(Flow& flow) {
  const u64 chunks = flow.delivered / flow.plan.chunk;
  if (std::exchange(flow.chunks_passed_on, chunks) == chunks) return;
  Flow& next = open(flow.plan.feeds);
  next.released = std::min((chunks + 1) * next.plan.chunk, next.plan.bytes);
  if (calendar_.has_come(next.plan.start)) wake(next);
}

[[gnu::noinline]] void Hosts::receive_acknowledgement(Item* packet) {
  Flow& flow = *flows_[packet->flow];
  const roce::Packet answer{
      .opcode = roce::opcode_for(roce::Service::rc, {roce::Operation::acknowledge}),
      .syndrome = packet->code,
      .psn = packet->number};
  calendar_.recycle(packet);
  if (flow.state == Flow::State::ended) return;

  const bool is_nak = answer.syndrome != roce::syndrome::ack;
  counts_.naks += is_nak;
  if (!is_nak && flow.timed_psn && roce::psn_distance(*flow.timed_psn, answer.psn) >= 0) {
    flow.timed_psn.reset();
    flow.rtt = calendar_.now() - flow.timed_since;
    counts_.rtt_sum += flow.rtt;
    ++counts_.rtt_samples;
  }
  flow.requester.receive(answer, nullptr, transport_time());
  if (flow.gave_up) return end(flow, Flow::Ending::failed);
  if (flow.posted == flow.plan.bytes && flow.requester.pending() == 0) {
    return end(flow, Flow::Ending::completed);
  }
  note(flow, is_nak ? pcc::EventType::nack : pcc::EventType::ack, answer.psn);
  wake(flow);
}

void Hosts::receive_cnp(Item* packet) {
  note(*flows_[packet->flow], pcc::EventType::cnp, packet->number);
  calendar_.recycle(packet);
}

[[gnu::noinline]] void Hosts::receive_probe(Item* packet) {
  Flow& flow = *flows_[packet->flow];
  ProbeRecord& record = network_.record_of(*packet);
  const auto address_of = [](u32 node) { return card::Ipv4{10, 0, u8(node >> 8), u8(node)}; };
  const pcc::Probe probe{.format = programs_.probe_format(),
                         .source = address_of(flow.plan.source),
                         .destination = address_of(flow.plan.destination),
                         .sent_ns = record.sent_ns,
                         .arrival_ns = network_.clock_ns(calendar_.now()),
                         .custom_header = record.custom_header,
                         .hops = record.hops};
  const auto response = programs_.answer(network_.link_of(*packet->hop[-1]) ^ 1, probe);
  if (!response) return network_.discard(packet);
  record.response = *response;
  packet->kind = Item::Kind::probe_response;
  reply(flow, packet, probe_bytes);
}

void Hosts::receive_probe_response(Item* packet) {
  network_.record_of(*packet).answered = calendar_.now();
  packet->kind = Item::Kind::rtt_event;
  calendar_.add(packet, calendar_.now() + options_.event_latency / nanosecond);
}

}  // namespace softdpa::fabric
