#include "nic/queue_pair.h"

#include <bit>

#include "nic/nic.h"
#include "nic/qp_context.h"

namespace softdpa::nic {
namespace {

bool is_transition(QpState from, QpState to) {
  switch (to) {
    case QpState::reset:
    case QpState::error:
      return true;
    case QpState::init:
      return from <= QpState::init;
    case QpState::ready_to_receive:
      return from == QpState::init;
    case QpState::ready_to_send:
      return from >= QpState::ready_to_receive && from != QpState::error;
    case QpState::draining:
      return from == QpState::ready_to_send || from == QpState::draining;
    default:
      return false;
  }
}

void check_range(std::string_view what, u32 value, u32 min, u32 max) {
  if (value < min || value > max) {
    fail(Status::invalid_value, "{} is from {} to {}, not {}", what, min, max, value);
  }
}

void check_attributes(const QpAttributes& attributes) {
  check_range("the logarithm of the path MTU", attributes.log_mtu, 8, 12);
  check_range("the peer's QP number", attributes.peer_qp, 0, roce::qpn_mask);
  check_range("the timeout", attributes.timeout, 0, 31);
  check_range("the RNR timer", attributes.not_ready_timer, 0, 31);
  check_range("the retry count", attributes.retries, 0, 7);
  check_range("the RNR retry count", attributes.not_ready_retries, 0, 7);
  for (const u8 fetches : {attributes.fetches, attributes.served_fetches}) {
    check_range("the number of outstanding reads and atomics", fetches, 0, roce::max_fetches);
  }
}

}  // namespace

std::string_view name_of(QpState state) {
  constexpr std::string_view names[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
  return static_cast<size_t>(state) < std::size(names) ? names[static_cast<u8>(state)] : "unknown";
}

QueuePair::QueuePair(const ProtectionDomain& domain, const QpConfig& config) : nic_(*domain.nic) {
  if (std::popcount(config.send_blocks) > 1 || config.send_blocks > max_queue_size) {
    fail(Status::invalid_value, "a send queue's size is a power of two up to {} blocks, not {}",
         max_queue_size, config.send_blocks);
  }
  if ((config.send_blocks != 0 && config.send_cq == nullptr) ||
      (config.receives != nullptr && config.receive_cq == nullptr)) {
    fail(Status::invalid_value, "each queue of a QP needs a completion queue");
  }
  const Nic::Control core(nic_);
  context_ = std::make_unique<QpContext>(*core, domain, config, shared_);
  number_ = context_->number = core->add(*context_);
}

QueuePair::~QueuePair() {
  const Nic::Lock core(nic_);
  if (!core.inherited()) {
    context_->modify(QpState::reset, {});
    core.settle();
  }
  core->remove(*context_);
}

QpAttributes QueuePair::attributes() const {
  const Nic::Control lock(nic_);
  QpAttributes attributes = context_->attributes;
  if (state() >= QpState::ready_to_receive)
    attributes.receive_psn = context_->receiver.expected_psn();
  if (state() >= QpState::ready_to_send) attributes.send_psn = context_->sender.next_psn();
  return attributes;
}

void QueuePair::modify(QpState to, const QpAttributes& attributes) {
  check_attributes(attributes);
  const Nic::Control core(nic_);
  if (!is_transition(state(), to)) {
    fail(Status::invalid_value, "QP {:#x} cannot go from {} to {}", number_, name_of(state()),
         name_of(to));
  }
  core->read_clock();
  context_->modify(to, attributes);
  core->transmit(*context_);
  core.settle();
}

void QueuePair::connect(const QpAttributes& attributes) {
  if (state() == QpState::reset) modify(QpState::init, attributes);
  if (state() == QpState::init) modify(QpState::ready_to_receive, attributes);
  modify(QpState::ready_to_send, attributes);
}

[[gnu::flatten]] Status QueuePair::ring(u16 producer, Payload payload) {
  const Nic::Lock core(nic_);
  if (core.inherited() || state() == QpState::reset) return Status::bad_state;
  core.tick();
  context_->sender.fetch(producer, payload);
  core->transmit(*context_);
  core.settle();
  return Status::ok;
}

u32 QueuePair::ring(Core& core, u16 producer) {
  context_->sender.fetch(producer, Payload::when_sent);
  return core.transmit(*context_);
}

void QueuePair::set_sends(Place ring, u32 blocks, CompletionQueue& cq) {
  const Nic::Control lock(nic_);
  if (const u32 pending = context_->sender.pending(); pending != 0)
    fail(Status::in_use, "QP {:#x} has {} earlier requests that are unfinished", number_, pending);
  context_->sender.rewind();
  context_->config.send_ring = ring;
  context_->config.send_blocks = blocks;
  context_->config.send_cq = &cq;
}

void QueuePair::drop_sends() {
  const Nic::Lock lock(nic_);
  context_->config.send_blocks = 0;
  context_->config.send_cq = nullptr;
}

void QueuePair::set_receives(const ProtectionDomain& domain, ReceiveQueue* receives,
                             CompletionQueue* cq) {
  const Nic::Lock lock(nic_);
  context_->domain = domain;
  context_->config.receives = receives;
  context_->config.receive_cq = cq;
}

void QueuePair::receives_posted() {
  light_fence();  // Either we see the error state, or enter_error() sees the receives.
  if (state() == QpState::error) flush_receives();
}

[[gnu::noinline]] void QueuePair::flush_receives() {
  const Nic::Lock core(nic_);
  if (core.inherited() || state() != QpState::error) return;
  context_->receiver.flush();
  core.settle();
}

QueuePair::Counts QueuePair::counts() const {
  const Nic::Lock lock(nic_);
  const Sender& sender = context_->sender;
  const std::shared_ptr<Link>& link = context_->path.link;
  const bool connected = context_->config.service != roce::Service::ud &&
                         context_->config.ethernet == nullptr &&
                         state() >= QpState::ready_to_receive;
  return {sender.finished() + sender.pending(),
          sender.finished(),
          context_->receiver.received(),
          sender.receiver_not_ready(),
          connected && (link == nullptr || link->is_dead()),
          state() == QpState::draining && !sender.is_drained()};
}

}  // namespace softdpa::nic
