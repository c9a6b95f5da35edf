#include <bit>

#include "nic/host_queues.h"

namespace softdpa::nic {
namespace {

/// Rounds the send side of `capacity` up to what its ring can hold, and returns that ring's blocks.
u32 size_send_queue(roce::Service service, QpCapacity& capacity) {
  if (capacity.send_sges > max_sges || capacity.inline_bytes > max_inline) {
    fail(Status::invalid_value, "a request has at most {} pieces or {} inline bytes, not {} or {}",
         max_sges, max_inline, capacity.send_sges, capacity.inline_bytes);
  }
  const u32 each = max_blocks_for(service, capacity.send_sges, capacity.inline_bytes);
  if (capacity.sends > max_queue_size / each) {
    fail(Status::invalid_value, "a send queue holds at most {} requests of this size, not {}",
         max_queue_size / each, capacity.sends);
  }
  const u32 blocks = capacity.sends == 0 ? 0 : std::bit_ceil(capacity.sends * each);
  const u32 room = each * block_size - segment_size * (service == roce::Service::ud ? 4 : 2);
  capacity.sends = blocks / each;
  capacity.send_sges = std::min(room / segment_size, max_sges);
  capacity.inline_bytes = std::min<u32>(room - sizeof(be32), max_inline);
  return blocks;
}

CompletionQueue* queue_of(HostCq* cq) {
  return cq == nullptr ? nullptr : &cq->queue();
}

}  // namespace

HostQp::HostQp(const ProtectionDomain& domain, const HostQpConfig& config)
    : nic_(*domain.nic), config_(config), receives_(config.shared_receives) {
  QpCapacity& capacity = config_.capacity;
  const u32 blocks = make_send_ring();
  if (receives_ == nullptr && config.receive_cq != nullptr) {
    receives_ =
        &own_receives_.emplace(domain, capacity.receives, capacity.receive_sges, nullptr, false);
  }
  capacity.receives = own_receives_ ? own_receives_->depth() : 0;
  capacity.receive_sges = own_receives_ ? std::min(own_receives_->max_sges(), max_sges) : 0;

  queue_ = &own_queue_.emplace(
      domain, QpConfig{.service = config.service,
                       .send_ring = Place::of(ring_.data()),
                       .send_blocks = blocks,
                       .send_cq = queue_of(config.send_cq),
                       .receives = receives_ == nullptr ? nullptr : &receives_->queue(),
                       .shared_receives = config.shared_receives != nullptr,
                       .receive_cq = queue_of(config.receive_cq),
                       .user_index = config.user_index,
                       .events = config.events,
                       .ethernet = config.ethernet,
                       .strip_vlan = config.strip_vlan,
                       .envelope_bytes = config.envelope_bytes});
  number_ = queue_->number();
  for (HostCq* const cq : {config.send_cq, config.receive_cq}) {
    if (cq != nullptr) cq->attach(*this);
  }
}

HostQp::HostQp(Nic& nic, QueuePair& lent, const QpCapacity& capacity, HostCq& send_cq)
    : nic_(nic),
      config_{.capacity = capacity, .send_cq = &send_cq},
      receives_(nullptr),
      queue_(&lent),
      number_(lent.number()) {
  const u32 blocks = make_send_ring();
  lent.set_sends(Place::of(ring_.data()), blocks, send_cq.queue());
  send_cq.attach(*this);
}

HostQp::~HostQp() {
  own_queue_ ? own_queue_.reset() : queue_->drop_sends();
  purge(true);
}

u32 HostQp::make_send_ring() {
  const u32 blocks = size_send_queue(config_.service, config_.capacity);
  ring_.resize(size_t{blocks} * block_size);
  posted_.resize(blocks);
  return blocks;
}

void HostQp::purge(bool detach) {
  for (HostCq* const cq : {config_.send_cq, config_.receive_cq}) {
    if (cq != nullptr) cq->purge(*this, detach);
  }
}

void HostQp::modify(QpState to, const QpAttributes& attributes) {
  queue_->modify(to, attributes);
  if (to != QpState::reset) return;
  purge(false);
  if (own_receives_) own_receives_->reset();
  const std::lock_guard lock(send_mutex_);
  completed_ = requests_ = blocks_ = 0;
}

[[gnu::flatten]] Status HostQp::Batch::add(u64 id, const SendRequest& request) {
  const QpCapacity& capacity = qp_.capacity();
  if (qp_.queue_->state() < QpState::ready_to_send) return Status::bad_state;
  if (request.sges.size() > capacity.send_sges ||
      request.inline_data.size() > capacity.inline_bytes ||
      (request.opcode >= WqeOpcode::compare_swap && blocks_for(request) > 1)) {
    return Status::invalid_value;
  }
  if (requests_ - qp_.completed_.load(std::memory_order_acquire) == capacity.sends)
    return Status::full;
  qp_.posted_[blocks_ & (qp_.posted_.size() - 1)] = {id, ++requests_};
  blocks_ += write_send(qp_.ring_, blocks_, qp_.number_, request);
  return Status::ok;
}

Status HostQp::Batch::commit() {
  qp_.requests_ = requests_;
  if (blocks_ == qp_.blocks_) return Status::ok;
  qp_.blocks_ = blocks_;
  return qp_.queue_->ring(blocks_);
}

Status HostQp::post(u64 id, const SendRequest& request) {
  Batch batch(*this);
  const Status status = batch.add(id, request);
  return status == Status::ok ? batch.commit() : status;
}

[[gnu::flatten]] Status HostQp::post_receive(u64 id, std::span<const Sge> sges) {
  if (!own_receives_ || queue_->state() == QpState::reset || nic_.inherited())
    return Status::bad_state;
  const Status status = own_receives_->post(id, sges);
  queue_->receives_posted();
  return status;
}

u64 HostQp::complete(const Cqe& entry) {
  if (!entry.is_request()) return receives_->complete(entry.wqe_counter);
  const Posted posted = posted_[entry.wqe_counter & (posted_.size() - 1)];
  completed_.store(posted.requests, std::memory_order_release);
  return posted.id;
}

}  // namespace softdpa::nic
