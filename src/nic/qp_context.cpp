#include "nic/qp_context.h"

#include "nic/core.h"
#include "nic/mutex.h"
#include "nic/tracing.h"

namespace softdpa::nic {

void QpContext::modify(QpState to, const QpAttributes& wanted) {
  const QpState from = state();
  if (to == QpState::error) return enter_error();
  shared.state = to;
  if (to == QpState::reset) {
    receiver.reset();
    sender.reset();
    attributes = {};
    path = {};
    if (core.pacer != nullptr) core.pacer->forget(number);
    peer_died = flushed_ = false;
    return;
  }
  attributes = wanted;
  if (to == QpState::ready_to_receive) {
    if (config.service != roce::Service::ud)
      path = core.path_to(attributes.route, attributes.peer_qp, true);
    announce_first_packet_ = config.service != roce::Service::ud;
    receiver.start();
  }
  receiver.configure();
  from == QpState::ready_to_receive ? sender.start() : sender.configure();
}

roce::Connection QpContext::connection() const {
  const u8 log_mtu = config.service == roce::Service::ud ? 12 : attributes.log_mtu;
  return {config.service, log_mtu, number, attributes.peer_qp};
}

void QpContext::receive(const Arrival& arrival) {
  if (arrival.is_from_wire()) return receive_from_wire(arrival);
  if ((arrival.function == domain.function->vhca_id || arrival.function == any_function) &&
      (config.service == roce::Service::ud ||
       (arrival.packet.source_qp == attributes.peer_qp && !path.is_wire()))) {
    accept(arrival.packet, arrival.payload);
  }
}

[[gnu::noinline]] void QpContext::receive_from_wire(const Arrival& arrival) {
  FindingSink& findings = core.environment.findings;
  roce::Packet packet = arrival.packet;
  packet.log_mtu = connection().log_mtu;
  if (config.service != roce::Service::ud) {
    if (!path.is_wire() || arrival.route.source != path.route.destination)
      return findings.count("RoCE packets dropped as not from their QP's peer", 1);
    packet.source_qp = attributes.peer_qp;
  }
  if (packet.opcode == roce::congestion_notice) {
    findings.count("RoCE congestion notices received", 1);
    return sender.slow_down();
  }
  if (packet.length > 1U << packet.log_mtu)
    return findings.count("RoCE packets dropped as longer than their QP's path MTU", 1);
  if (config.service == roce::Service::rc && arrival.route.is_congested()) send_congestion_notice();
  accept(packet, arrival.payload);
}

void QpContext::send_congestion_notice() {
  if (core.now() < next_notice_) return;
  next_notice_ = core.now() + std::chrono::microseconds(50);
  const roce::Packet notice{.opcode = roce::congestion_notice, .dest_qp = attributes.peer_qp};
  core.send(path, notice, core.reserve(path, notice));
}

void QpContext::accept(const roce::Packet& packet, const u8* payload) {
  const QpState now = state();
  if (now < QpState::ready_to_receive || now == QpState::error ||
      packet.service() != config.service) {
    return;
  }
  if (is_response(packet.meaning().operation)) {
    if (is_paced()) core.pacer->hear(number, packet);
    if (config.service == roce::Service::rc) sender.receive(packet, payload);
    return;
  }
  if (now == QpState::ready_to_receive && std::exchange(announce_first_packet_, false)) {
    notify(Event::qp_established);
  }
  const trace::Because arrived(trace::is_on() ? trace_arrival(*this, packet) : 0);
  receiver.receive(packet, payload);
}

u32 QpContext::transmit() {
  u32 total = 0;
  u32 cost = 0;
  do {
    cost = receiver.owes() ? receiver.send_next() : 0;
    if (sender.pending() != 0) cost += sender.send_next();
    total += cost;
  } while (cost != 0 && total < batch_cost);

  if (state() == QpState::draining && sender.is_drained() &&
      std::exchange(attributes.report_drained, false)) {
    notify(Event::qp_drained);
  }
  return total;
}

void QpContext::expire() {
  if (paced_until_ <= core.now()) paced_until_ = roce::never;
  sender.expire();
}

bool QpContext::is_paced() const {
  return core.pacer != nullptr && !core.pacer->rests();
}

Pacer::Flow QpContext::flow() const {
  return {number, path.route, *domain.function, sender.pending() > 1};
}

u32 QpContext::segment_limit() const {
  const u32 limit =
      path.is_wire() ? WireLink::segment_limit(attributes.log_mtu) : core.segment_limit();
  return is_paced() ? std::min(limit, core.pacer->burst(flow())) : limit;
}

u8* QpContext::reserve(roce::Packet& packet) {
  u8* const payload = core.reserve(path, packet);
  if (payload == nullptr) {
    core.stall(*this);
  } else if (is_paced() && packet.length != 0) {
    const Nanoseconds when = core.pacer->admit(flow(), packet, core.read_clock());
    if (when > core.now()) {
      paced_until_ = when;
      return nullptr;
    }
    // At a low rate, the timer would run out before the next packet that asks for one.
    if (packet.service() == roce::Service::rc && !is_response(packet.meaning().operation))
      packet.flags |= roce::Packet::ack_request;
  }
  return payload;
}

Refusal QpContext::gather(const roce::Packet& packet, std::span<const Sge> list, u32 offset,
                          u8* payload, u32 needed) {
  if (path.is_wire())
    return core.wire->gather(path, packet, domain.number, list, offset, payload, needed);
  return core.keys.gather(domain.number, list, offset, {payload, packet.length}, needed);
}

void QpContext::complete(CompletionQueue& queue, Cqe& entry, CqeOpcode opcode, Syndrome syndrome) {
  entry.user_index = config.user_index & 0xffffff;
  entry.timestamp = static_cast<u8>(syndrome);
  entry.opcode_and_owner |= static_cast<u8>(opcode) << 4;
  const trace::Because completed(trace::is_on() ? trace_completion(entry) : 0);
  if (!queue.push(core, entry) && state() != QpState::error && state() != QpState::reset)
    fail(Event::qp_fatal);
}

[[gnu::noinline]] void QpContext::fail(Event event) {
  shared.state = QpState::error;
  notify(event);
  enter_error();
}

[[gnu::noinline]] void QpContext::enter_error() {
  shared.state = QpState::error;
  receiver.stop();
  sender.flush();
  if (config.receives != nullptr && !flushed_) heavy_fence();  // For QueuePair::receives_posted().
  receiver.flush();
  if (!std::exchange(flushed_, true) && config.shared_receives) notify(Event::qp_last_receive);
}

void QpContext::notify(Event event) const {
  if (config.events != nullptr) config.events->on_event(event);
}

void QpContext::report(const std::string& what, std::string request) const {
  Finding finding{Rule::completion_error,
                  fmt::format("QP {:#x} on {}: {}", number, domain.function->name, what)};
  finding.add("request", std::move(request));
  if (config.service != roce::Service::ud && config.ethernet == nullptr) {
    finding.add("peer", fmt::format("QP {:#x} at {}", attributes.peer_qp,
                                    card::to_string(path.route.destination)));
  }
  core.environment.findings.raise(finding.add("created", made_at));
}

[[gnu::noinline]] Refusal QpContext::why_silent() const {
  if (path.is_wire()) return core.wire->why_silent(path);
  if (!core.is_local(path.route.destination)) {
    return "the destination GID is not a port of this card; show_gids lists them, and --address "
           "reaches other machines";
  }
  if (path.link == nullptr) {
    return "no process has the peer's QP; if it runs as another user, as under sudo, or with "
           "another SOFTDPA_HOME, it sees another card";
  }
  if (path.link->is_dead()) return "the peer's process has ended";
  if (core.is_impaired())
    return "no answer came, and the link_* settings are losing or delaying packets";
  return "the peer's QP does not answer: it is not in RTR or RTS, or its QP number, GID or PSN "
         "does not match ours";
}

}  // namespace softdpa::nic
