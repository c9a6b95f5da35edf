#include "nic/sender.h"

#include "card/debugging.h"

#include <algorithm>

#include "nic/core.h"
#include "nic/dma.h"
#include "nic/qp_context.h"
#include "nic/stalls.h"
#include "nic/tracing.h"
#include "nic/witness.h"

namespace softdpa::nic {
namespace {

using namespace std::chrono_literals;

constexpr u32 max_captured = MiB;
constexpr u32 largest_kept_buffer = 4 * KiB;
/// The core's idea of the time can be a millisecond old, and a host cannot keep shorter ones
/// anyway.
constexpr Nanoseconds shortest_timeout = 4ms;

void blame(Work& work, roce::Outcome outcome, const QpContext& qp) {
  switch (outcome) {
    case roce::Outcome::success:
    case roce::Outcome::local_error:
      return;  // It has its fault already.
    case roce::Outcome::bad_response:
      return work.refuse(Syndrome::bad_response,
                         "the response does not match it; do both ends have the same path MTU?");
    case roce::Outcome::invalid_request:
      return work.refuse(Syndrome::remote_invalid_request,
                         "the peer refused it; the note from its end says why");
    case roce::Outcome::access_error:
      return work.refuse(Syndrome::remote_access,
                         "the peer refused the key or the range; the note from its end says why");
    case roce::Outcome::operation_error:
      return work.refuse(
          Syndrome::remote_operation,
          "the peer could not use its receive buffer; the note from its end says why");
    case roce::Outcome::not_ready_exceeded:
      return work.refuse(Syndrome::not_ready_exceeded, "the peer posted no receive in time");
    case roce::Outcome::retries_exceeded:
      return work.refuse(Syndrome::retries_exceeded, qp.why_silent());
  }
}

}  // namespace

void Sender::start() {
  has_heard_ = told_of_peer = false;
  link_mark_ = 0;
  requester_.start(qp_.connection(), qp_.attributes.send_psn & roce::psn_mask);
  const bool adapts = qp_.path.is_wire() && qp_.config.service == roce::Service::rc;
  adaptation_ = adapts ? std::make_unique<roce::Adaptation>(qp_.attributes.log_mtu,
                                                            qp_.core.wire->peer_capacity())
                       : nullptr;
  configure();
}

[[gnu::noinline]] void Sender::configure() {
  const QpAttributes& attributes = qp_.attributes;
  roce::RetryPolicy policy{std::max(roce::ack_timeout(attributes.timeout), shortest_timeout),
                           attributes.retries, attributes.not_ready_retries, attributes.patience};
  if (waits_for_debugger_) policy.not_ready_retries = roce::RetryPolicy::for_ever;
  if (qp_.peer_died) {
    const std::chrono::microseconds delay(qp_.core.environment.settings.link_delay);
    policy.timeout = std::min<Nanoseconds>(policy.timeout, shortest_timeout + delay);
    policy.patience = {};
  }
  roce::Requester::Limits limits{.fetches = std::max<u32>(attributes.fetches, 1)};
  if (adaptation_) adaptation_->adjust(policy, limits);
  requester_.configure(policy, limits);
}

void Sender::slow_down() {
  if (!adaptation_) return;
  adaptation_->congested(requester_.marks());
  configure();
}

void Sender::peer_died() {
  configure();
  if (requester_.pending() != 0) requester_.postpone(qp_.core.now());
}

[[gnu::flatten]] void Sender::fetch(u16 producer, Payload payload) {
  const QpConfig& config = qp_.config;
  u32 rung = u16(producer - fetched_);
  if (rung > config.send_blocks || works_.size() > 2 * max_queue_size) [[unlikely]] {
    report_overrun(rung);
    fetched_ = producer;
    return qp_.fail(Event::qp_fatal);
  }
  DoorbellWitness* const witness =
      payload == Payload::at_doorbell ? DoorbellWitness::current() : nullptr;
  while (rung != 0) {
    Work& work = works_.push();
    decode_work(config.send_ring, config.send_blocks, fetched_, rung, config.service,
                config.ethernet != nullptr, work);
    fetched_ += work.blocks;
    rung -= work.blocks;
    if (trace::is_on()) [[unlikely]]
      trace_post(qp_, work);
    work.is_watched = witness != nullptr && witness->on_entry(qp_, work);
    barriers_ += work.is_barrier();
    captured_ += work.bytes.size();
    if (work.is_frame && works_.size() == 1 && send_frame(work)) continue;
    if (payload == Payload::at_doorbell) capture(work);
  }
  if (qp_.state() >= QpState::send_error) flush();
}

[[gnu::noinline]] void Sender::capture(Work& work) {
  const roce::Request& request = work.request;
  const bool carries = request.operation == roce::Operation::send ||
                       request.operation == roce::Operation::write ||
                       (work.is_frame && work.fault == Syndrome::none);
  const bool held_back = barriers_ != 0 && works_.size() > 1;
  if (!carries || work.in_bytes || held_back || captured_ + request.length > max_captured) return;
  const u32 start = work.bytes.size();
  work.bytes.resize(request.length);
  captured_ += request.length - start;
  work.in_bytes = true;
  if (const Refusal refusal = qp_.core.keys.gather(qp_.domain.number, work.sges, 0,
                                                   std::span(work.bytes).subspan(start))) {
    work.refuse(Syndrome::local_protection, refusal);
  }
}

u32 Sender::send_next() {
  if (!requester_.has_unsent()) {
    const u32 issued = requester_.pending();
    if (issued == works_.size() || qp_.state() != QpState::ready_to_send) return 0;
    Work& work = works_[issued];
    if (work.request.operation == roce::Operation::invalid)
      return issued == 0 ? run_locally(work) : 0;
    if (!issue(work)) return 0;
  }
  roce::Requester::Outgoing out;
  return requester_.peek(out, qp_.segment_limit()) ? send_packet(out) : 0;
}

bool Sender::issue(Work& work) {
  const u8 fence = work.flags & wqe_flag::fence_mask;
  if ((fence == wqe_flag::strong_fence && requester_.pending() != 0) ||
      (fence >= wqe_flag::fence && requester_.pending_fetches() != 0)) {
    return false;
  }
  // A queue key with its top bit set stands for the queue pair's own.
  if (qp_.config.service == roce::Service::ud && work.request.key >> 31 != 0) {
    work.request.key = qp_.attributes.queue_key;
  }
  requester_.post(work.request);
  if (trace::is_on()) [[unlikely]]
    trace_departure(qp_, work);
  return true;
}

[[gnu::noinline]] Path Sender::path_of_datagram(const Work& work) const {
  const AddressVector& to = work.destination;
  const auto gids = qp_.domain.function->gids();
  const roce::Route route{gids[(to.gid_index_and_flow >> 20 & 0xff) % gids.size()].gid, to.gid,
                          to.gid_index_and_flow & 0xfffff, to.traffic_class, to.hop_limit};
  return qp_.core.path_to(route, work.request.address, false);
}

u32 Sender::send_packet(roce::Requester::Outgoing& out) {
  Work& work = works_[out.request];
  if (qp_.config.service == roce::Service::ud) {
    qp_.path = path_of_datagram(work);
    if (qp_.path.is_wire() && out.packet.length > 1U << qp_.domain.function->log_mtu()) {
      work.refuse(Syndrome::local_length,
                  "a datagram for the network cannot be longer than the port's active MTU");
      requester_.abandon(out);
      return packet_cost;
    }
  }
  u8* const payload = qp_.reserve(out.packet);
  if (payload == nullptr) return 0;

  if (work.in_bytes) {
    std::copy_n(work.bytes.data() + out.offset, out.packet.length, payload);
  } else if (const Refusal refusal = qp_.gather(out.packet, work.sges, out.offset, payload)) {
    work.refuse(Syndrome::local_protection, refusal);
    requester_.abandon(out);
    return packet_cost;
  }
  link_mark_ = qp_.core.send(qp_.path, out.packet, payload);
  if (adaptation_) adaptation_->sending(requester_.marks(), qp_.core.now());
  requester_.sent(out, qp_.core.now());
  return packet_cost + out.packet.length;
}

[[gnu::noinline]] void Sender::prepare_for_refusal(const roce::Packet& packet) {
  qp_.core.read_clock();
  if ((packet.syndrome & roce::syndrome::kind_mask) != roce::syndrome::not_ready ||
      qp_.attributes.not_ready_retries == roce::RetryPolicy::for_ever) {
    return;
  }
  // Device code that is in a debugger posts no receives.
  const bool is_debugged = card::is_announced(qp_.core.home, card::Debugging::attached);
  if (std::exchange(waits_for_debugger_, is_debugged) != is_debugged) configure();
}

void Sender::receive(const roce::Packet& packet, const u8* payload) {
  if ((packet.syndrome & roce::syndrome::kind_mask) != 0) prepare_for_refusal(packet);
  excused_ = false;
  const roce::Requester::Marks before = requester_.marks();
  has_heard_ = true;
  requester_.receive(packet, payload, qp_.core.now());
  if (!adaptation_) return;
  adaptation_->answered(before, requester_.marks(), qp_.core.now());
  configure();
}

bool Sender::was_delivered() const {
  return link_mark_ != 0 && !qp_.path.link->is_behind(link_mark_);
}

[[gnu::noinline]] void Sender::expire() {
  const Nanoseconds now = qp_.core.now();
  if (now < deadline()) return;
  if (!requester_.pausing() && adaptation_) {
    const bool counts = adaptation_->expired(requester_.marks(), now);
    configure();
    if (!counts) return requester_.repeat(now);
  } else if (!requester_.pausing()) {
    const Link* const link = qp_.path.link.get();
    // In this order: an answer that came after the first test is seen by the second.
    if (link != nullptr && link->is_behind(link_mark_)) return requester_.postpone(now);
    excused_ = !excused_ && qp_.core.links.has_input();
    if (excused_) return requester_.postpone(now);
  }
  requester_.expire(now);
}

bool Sender::place(u32 offset, const u8* data, u32 length) {
  Work& work = works_.front();
  const Refusal refusal =
      qp_.core.keys.scatter(qp_.domain.number, work.sges, offset, {data, length});
  if (refusal != nullptr) work.refuse(Syndrome::local_protection, refusal);
  return refusal == nullptr;
}

[[gnu::flatten]] void Sender::complete(roce::Outcome outcome) {
  if (outcome != roce::Outcome::success) blame(works_.front(), outcome, qp_);
  finish();
}

/// Finishes the oldest work, unless it has to wait.
bool Sender::send_frame(Work& work) {
  if (qp_.state() != QpState::ready_to_send) return false;
  if (work.fault == Syndrome::none && !qp_.config.ethernet->send(qp_, work)) return false;
  if (!works_.empty()) finish();  // The frame may have come back, and failed its own queue pair.
  return true;
}

[[gnu::noinline]] u32 Sender::run_locally(Work& work) {
  if (work.is_frame) return send_frame(work) ? packet_cost : 0;
  if (work.fault == Syndrome::none) {
    if (work.opcode == WqeOpcode::copy) copy(work);
    if (work.opcode == WqeOpcode::wait && !wait_is_over(work)) {
      qp_.core.watch(qp_);
      return 0;
    }
  }
  const u32 cost = packet_cost + std::min(work.request.length, roce::max_message);
  finish();
  return cost;
}

void Sender::copy(Work& work) {
  if (work.sges.empty()) return;
  const KeyTable& keys = qp_.core.keys;
  const u32 length = work.request.length;
  u8* from = nullptr;
  u8* to = nullptr;
  Refusal refusal = keys.reach(qp_.domain.number, work.sges[0], 0, from);
  if (refusal == nullptr)
    refusal = keys.reach(qp_.domain.number, work.sges[1], access::local_write, to);
  if (refusal == nullptr && !dma::move(to, from, length)) refusal = KeyTable::unmapped;
  if (refusal != nullptr) work.refuse(Syndrome::local_protection, refusal);
}

bool Sender::wait_is_over(Work& work) {
  const roce::Request& request = work.request;
  if (work.until == WaitUntil::completions_reach) {
    const auto queue = qp_.core.completion_queues.find(request.key);
    if (queue != qp_.core.completion_queues.end())
      return queue->second->produced() >= request.operand;
    work.refuse(Syndrome::local_operation, "there is no such completion queue");
    return true;
  }
  u64 word = 0;
  const Sge place{request.address, sizeof word, request.key};
  if (const Refusal refusal = qp_.core.keys.gather(qp_.domain.number, {&place, 1}, 0,
                                                   {reinterpret_cast<u8*>(&word), sizeof word})) {
    work.refuse(Syndrome::local_protection, refusal);
    return true;
  }
  word &= request.compare;
  if (work.until == WaitUntil::greater) return word > request.operand;
  return (word == request.operand) == (work.until == WaitUntil::equal);
}

/// Completes the oldest work, with its fault if it has one.
void Sender::finish() {
  const Syndrome fault = works_.front().fault;
  if (fault == Syndrome::none) return retire(fault);
  report(works_.front());
  // Whoever sees the completion must find the queue pair in its error state.
  const bool reliable = qp_.config.service == roce::Service::rc || qp_.config.ethernet != nullptr;
  qp_.shared.state = reliable ? QpState::error : QpState::send_error;
  retire(fault);
  reliable ? qp_.enter_error() : flush();
}

void Sender::retire(Syndrome syndrome) {
  Work& work = works_.front();
  works_.pop();
  ++finished_;
  if (work.is_watched && qp_.config.send_ring.memory != nullptr) [[unlikely]]
    qp_.config.send_ring.memory->completed(qp_.number, work.counter);
  barriers_ -= work.is_barrier();
  captured_ -= work.bytes.size();
  if (work.bytes.capacity() > largest_kept_buffer) work.bytes = std::vector<u8>();
  std::atomic<u32>& blocks = qp_.shared.finished_blocks;
  blocks.store(blocks.load(std::memory_order_relaxed) + work.blocks, std::memory_order_release);
  if (syndrome == Syndrome::none && (work.flags & wqe_flag::signaled) == 0) return;
  if (qp_.config.send_cq == nullptr) return;

  Cqe entry{.length = work.request.length,
            .opcode_and_qp = u32{static_cast<u8>(work.opcode)} << 24 | qp_.number,
            .wqe_counter = work.counter};
  qp_.complete(*qp_.config.send_cq, entry,
               syndrome == Syndrome::none ? CqeOpcode::request : CqeOpcode::request_error,
               syndrome);
}

[[gnu::noinline]] void Sender::flush() {
  if (!works_.empty()) report_if_peer_died(qp_);
  requester_.stop();
  while (!works_.empty()) retire(Syndrome::flushed);
}

void Sender::reset() {
  requester_.stop();
  works_ = {};
  barriers_ = captured_ = 0;
  rewind();
}

void Sender::rewind() {
  fetched_ = 0;
  qp_.shared.finished_blocks = 0;
}

[[gnu::noinline]] void Sender::report(const Work& work) const {
  std::string request = fmt::format("{} of {} bytes", name_of(work.opcode),
                                    work.request.length - qp_.config.envelope_bytes);
  if (const size_t first = qp_.config.envelope_bytes != 0 ? 1 : 0; first < work.sges.size())
    request += fmt::format(", local address {:#x}", work.sges[first].address);
  if (work.opcode != WqeOpcode::send && work.opcode != WqeOpcode::send_immediate &&
      work.request.address != 0) {
    request += fmt::format(", remote address {:#x}", work.request.address);
  }
  qp_.report(fmt::format("{}: {}", name_of(work.fault), work.reason),
             fmt::format("{}, in send queue entry {}", request, work.counter));
  if (work.fault == Syndrome::retries_exceeded) report_if_peer_gone(qp_);
}

[[gnu::noinline]] void Sender::report_overrun(u32 blocks) const {
  Finding finding{Rule::queue_overrun,
                  fmt::format("the send queue of QP {:#x} has {} blocks, but {} were rung at once, "
                              "with {} earlier requests unfinished",
                              qp_.number, qp_.config.send_blocks, blocks, works_.size())};
  finding.advice = "Wait for completions before posting more, or make the queue larger.";
  qp_.core.environment.findings.raise(finding.add("created", qp_.made_at));
}

}  // namespace softdpa::nic
