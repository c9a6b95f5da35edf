#include <algorithm>
#include <numeric>

#include "fabric/hosts.h"

namespace softdpa::fabric {

Hosts::Hosts(const Scenario& scenario, Calendar& calendar, Network& network, Programs& programs)
    : scenario_(scenario),
      options_(scenario.nic),
      ack_request_interval_(std::min(options_.timeout / 8, 200 * microsecond)),
      calendar_(calendar),
      network_(network),
      programs_(programs),
      routes_(scenario.topology),
      flows_(scenario.flows.size()),
      ready_(std::make_unique<Chain<Flow>[]>(scenario.topology.links.size())),
      unstarted_(scenario.flows.size()) {
  std::iota(unstarted_.rbegin(), unstarted_.rend(), 0);
  std::ranges::stable_sort(unstarted_, std::greater(),
                           [&](u32 id) { return scenario.flows[id].start; });
  calendar.add(calendar.make(Item::Kind::start),
               scenario.flows[unstarted_.back()].start / nanosecond);
}

/// A flow of a collective can be given chunks before it starts.
[[gnu::noinline]] Flow& Hosts::open(u32 id) {
  if (flows_[id] != nullptr) return *flows_[id];
  const FlowPlan& plan = scenario_.flows[id];
  Flow& flow = *(flows_[id] = std::make_unique<Flow>(id, plan));
  Random random(scenario_.seed, Random::Stream::paths, id);
  for (const auto& [from, to] :
       {std::pair(plan.source, plan.destination), std::pair(plan.destination, plan.source)}) {
    for (const u32 link : routes_.choose(from, to, random)) {
      flow.paths.push_back(&network_.ports()[link]);
    }
    flow.paths.push_back(nullptr);
  }
  const roce::Connection connection{.log_mtu = options_.log_mtu};
  flow.requester.start(connection, 0);
  flow.requester.configure({.timeout = Nanoseconds(options_.timeout / nanosecond)},
                           {.window = options_.window});
  flow.responder.start(connection, 0);
  flow.slot = plan.negotiates ? programs_.slot() : pcc::internal_slot;
  flow.released = plan.chunk != 0 ? plan.chunk : plan.bytes;
  flow.due = flow.paced_from = flow.last_ack_request = plan.start;
  return flow;
}

[[gnu::noinline]] void Hosts::start(Item* timer) {
  Flow& flow = open(unstarted_.back());
  unstarted_.pop_back();
  if (unstarted_.empty()) {
    calendar_.recycle(timer);
  } else {
    calendar_.add(timer, scenario_.flows[unstarted_.back()].start / nanosecond);
  }
  if (flow.plan.stop != end_of_time) {
    calendar_.add(calendar_.make(Item::Kind::stop, flow.id), flow.plan.stop / nanosecond);
  }
  wake(flow);
}

void Hosts::stop(Item* timer) {
  end(*flows_[timer->flow], Flow::Ending::stopped);
  calendar_.recycle(timer);
}

void Hosts::end(Flow& flow, Flow::Ending ending) {
  if (flow.state == Flow::State::ended) return;
  flow.state = Flow::State::ended;
  flow.ending = ending;
  flow.ended_at = calendar_.time();
  flow.requester.stop();
  ++counts_.ended_flows;
}

[[gnu::noinline]] void Hosts::wake(Flow& flow) {
  if (flow.state == Flow::State::ended) return;
  flow.post();
  if (flow.state != Flow::State::idle || !flow.requester.has_unsent()) return;
  enqueue(flow);
  serve(*flow.paths[0]);
}

/// A flow that will be due by the time that its port is free needs no timer.
void Hosts::enqueue(Flow& flow) {
  if (flow.due <= flow.paths[0]->free_at || calendar_.has_come(flow.due)) {
    flow.state = Flow::State::ready;
    ready_[nic_of(flow)].push(&flow);
  } else {
    flow.state = Flow::State::paced;
    calendar_.add(calendar_.make(Item::Kind::paced, flow.id), flow.due / nanosecond);
  }
}

/// A change of rate sets another timer, and leaves the old one to find nothing to do.
void Hosts::paced(Item* timer) {
  Flow& flow = *flows_[timer->flow];
  calendar_.recycle(timer);
  if (flow.state != Flow::State::paced || !calendar_.has_come(flow.due)) return;
  enqueue(flow);
  serve(*flow.paths[0]);
}

void Hosts::set_rate(Flow& flow, u32 rate) {
  if (rate == flow.rate) return;
  flow.rate = rate;
  flow.stretch = static_cast<double>(pcc::max_rate) / rate;
  flow.due = flow.paced_from + static_cast<i64>(static_cast<i64>(flow.last_length) * flow.stretch);
  if (flow.state != Flow::State::paced) return;
  enqueue(flow);
  serve(*flow.paths[0]);
}

void Hosts::serve(Port& port) {
  Chain<Flow>& ready = ready_[network_.link_of(port)];
  while (!port.paused && !ready.empty() && calendar_.has_come(port.free_at)) {
    Flow& flow = *ready.pop();
    if (flow.state == Flow::State::ended) continue;
    if (calendar_.has_come(flow.due)) {
      roce::Requester::Outgoing out;
      flow.state = Flow::State::idle;
      if (!flow.requester.peek(out, 0)) continue;
      send(flow, port, out);
      if (!flow.requester.has_unsent()) continue;
    }
    enqueue(flow);
  }
  if (!ready.empty()) network_.notify_when_free(port);
}

void Hosts::send(Flow& flow, Port& port, const roce::Requester::Outgoing& out) {
  const roce::Packet& header = out.packet;
  const u32 bytes = wire_bytes(header.length);
  flow.requester.sent(out, transport_time());
  if (!flow.timer_running) watch_deadline(flow);

  // A flow that was kept waiting makes up for one packet's worth of it.
  const Picoseconds start = std::max(port.free_at, calendar_.time());
  flow.last_length = port.time_for(bytes);
  const Picoseconds gap = static_cast<i64>(static_cast<i64>(flow.last_length) * flow.stretch);
  flow.paced_from = std::max(flow.due + gap, start) - gap;
  flow.due = flow.paced_from + gap;

  Item* const packet = calendar_.make(Item::Kind::data, flow.id);
  packet->hop = flow.forward_path();
  packet->number = header.psn;
  packet->bytes = bytes;
  packet->payload = header.length;
  packet->code = header.opcode;
  packet->flags = header.flags;
  // The transport asks by the count of packets, which a slow flow would not reach in time.
  if (flow.due > flow.last_ack_request + ack_request_interval_) {
    packet->flags |= roce::Packet::ack_request;
  }
  const bool is_new = roce::psn_distance(flow.highest_psn, header.psn) > 0;
  if (is_new) {
    flow.highest_psn = header.psn;
  } else {
    ++flow.retransmissions;
    ++counts_.retransmissions;
    flow.timed_psn.reset();
  }
  if ((packet->flags & roce::Packet::ack_request) != 0) {
    flow.last_ack_request = start;
    if (is_new && !flow.timed_psn) {
      flow.timed_psn = header.psn;
      flow.timed_since = calendar_.now();
    }
  }
  network_.launch(packet);
  note(flow, pcc::EventType::tx, header.psn, bytes);
  if (flow.wants_probe) send_probe(flow, port.free_at / nanosecond);
}

[[gnu::noinline]] void Hosts::send_probe(Flow& flow, Tick when) {
  flow.wants_probe = false;
  flow.probe_sent = true;
  Item* const probe = calendar_.make(Item::Kind::probe, flow.id);
  probe->hop = flow.forward_path();
  probe->bytes = probe_bytes;
  ProbeRecord& record = network_.add_record(*probe);
  record.collects_hops = programs_.probe_format() != pcc::ProbeFormat::ccmad;
  record.sent_ns = network_.clock_ns(when);
  record.custom_header = flow.context.custom_header;
  network_.launch(probe);
}

/// The deadline only moves later while a timer runs, so one timer is enough.
[[gnu::noinline]] void Hosts::watch_deadline(Flow& flow) {
  flow.timer_running = flow.requester.deadline() != roce::never;
  if (!flow.timer_running) return;
  calendar_.add(calendar_.make(Item::Kind::timeout, flow.id), flow.requester.deadline().count());
}

[[gnu::noinline]] void Hosts::timeout(Item* timer) {
  Flow& flow = *flows_[timer->flow];
  calendar_.recycle(timer);
  counts_.timeouts += flow.requester.deadline() <= transport_time();
  flow.requester.expire(transport_time());
  if (flow.gave_up) end(flow, Flow::Ending::failed);
  watch_deadline(flow);
  wake(flow);
}

}  // namespace softdpa::fabric
