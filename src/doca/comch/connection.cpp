#include "doca/comch/connection.h"

#include <algorithm>

#include "doca/comch/endpoint.h"
#include "doca/link/pci_memory.h"

namespace softdpa::doca {

ComchConnection::ComchConnection(ComchEndpoint& endpoint, Hub& hub)
    : endpoint_(endpoint),
      hub_(hub),
      domain_(hub.nic().new_domain(endpoint.device().function())),
      receives_(endpoint.settings().receive_queue),
      slots_key_(domain_, local_region(slots_.get(), (receives_ + depth) * sizeof(Slot))),
      cq_(hub.nic(), {.size = receives_ + depth, .sink = &waker_}),
      channel_(domain_,
               {.capacity = {.sends = depth, .receives = receives_},
                .send_cq = &cq_,
                .receive_cq = &cq_},
               &waker_) {
  for (u32 slot = 0; slot < receives_; ++slot) {
    arrivals_[slot].connection = this;
    arrivals_[slot].slot = slot;
    post_receive(slot);
  }
}

void ComchConnection::wake_all() {
  endpoint_.wake();
  const std::lock_guard lock(dependents_mutex_);
  for (Context* context : dependents_) context->wake();
}

void ComchConnection::add_dependent(Context& context) {
  const std::lock_guard lock(dependents_mutex_);
  dependents_.insert(&context);
}

void ComchConnection::remove_dependent(Context& context) {
  const std::lock_guard lock(dependents_mutex_);
  dependents_.erase(&context);
}

Status ComchConnection::send(doca_comch_task_send& task) {
  const std::lock_guard lock(mutex_);
  if (is_closed()) return Status::not_connected;
  outgoing_.push({Kind::message, &task});
  post_sends();
  return Status::ok;
}

void ComchConnection::announce_consumer(u32 id, const Contact& contact) {
  send_news(Kind::new_consumer, id, contact);
}

void ComchConnection::withdraw_consumer(u32 id) {
  send_news(Kind::expired_consumer, id, {});
}

void ComchConnection::send_news(Kind kind, u32 id, const Contact& contact) {
  const std::lock_guard lock(mutex_);
  if (is_closed()) return;
  outgoing_.push({kind, nullptr,
                  seal({.kind = Descriptor::Kind::comch_consumer, .key = id, .contact = contact})});
  post_sends();
}

void ComchConnection::post_sends() {
  for (; posted_ < std::min(outgoing_.size(), depth); ++posted_, ++next_send_slot_) {
    const Outgoing& next = outgoing_[posted_];
    const auto bytes =
        next.task != nullptr ? std::span<const u8>(next.task->message) : next.consumer;
    Slot& slot = slots_[receives_ + (next_send_slot_ % depth)];
    std::ranges::copy(bytes, slot.begin());
    const nic::Sge piece{reinterpret_cast<u64>(slot.data()), static_cast<u32>(bytes.size()),
                         slots_key_.key()};
    const nic::SendRequest request{.opcode = nic::WqeOpcode::send_immediate,
                                   .flags = nic::wqe_flag::signaled,
                                   .immediate = static_cast<u32>(next.kind),
                                   .sges = {&piece, bytes.empty() ? 0U : 1U}};
    if (channel_.qp().post(0, request) != Status::ok) return;
  }
}

void ComchConnection::post_receive(u32 slot) {
  const nic::Sge piece{reinterpret_cast<u64>(slots_[slot].data()), sizeof(Slot), slots_key_.key()};
  channel_.qp().post_receive(slot, {&piece, 1});
}

void ComchConnection::poll() {
  const std::lock_guard lock(mutex_);
  take_completions();
  post_sends();
}

void ComchConnection::take_completions() {
  drain(cq_, [&](const nic::Completion& completion) {
    const nic::Cqe& entry = completion.entry;
    if (entry.failed()) channel_.close();
    if (entry.is_request()) return retire_oldest(entry.failed() ? Status::io_failed : Status::ok);
    if (entry.failed()) return;
    Arrival& arrival = arrivals_[completion.id];
    arrival.kind = static_cast<Kind>(u32{entry.immediate});
    arrival.size = entry.length;
    if (arrival.kind == Kind::message) counters_.received.add(arrival.size);
    endpoint_.enqueue(arrival);
  });
}

void ComchConnection::retire_oldest(Status status) {
  if (doca_comch_task_send* const task = outgoing_.front().task) {
    if (status == Status::ok) counters_.sent.add(task->message.size());
    task->finish(status);
  }
  outgoing_.pop();
  if (posted_ != 0) --posted_;
}

void ComchConnection::close() {
  const std::lock_guard lock(mutex_);
  channel_.close();
  take_completions();
  while (!outgoing_.empty()) retire_oldest(Status::io_failed);
  wake_all();
}

void ComchConnection::deliver(const Arrival& arrival) {
  // A copy, since the callback may end the connection.
  Slot copy;
  const std::span bytes(copy.data(), arrival.size);
  std::copy_n(slots_[arrival.slot].begin(), bytes.size(), copy.begin());
  const Kind kind = arrival.kind;
  if (!is_closed()) post_receive(arrival.slot);
  if (kind == Kind::message) return endpoint_.tell_of_message(*this, bytes);

  const Descriptor consumer = unseal(bytes, {Descriptor::Kind::comch_consumer});
  {
    const std::lock_guard lock(mutex_);
    if (kind == Kind::new_consumer) {
      peer_consumers_[consumer.key] = consumer.contact;
    } else {
      peer_consumers_.erase(consumer.key);
    }
  }
  endpoint_.tell_of_consumer(*this, consumer.key, kind == Kind::new_consumer);
}

void ComchConnection::update_counters() {
  const std::lock_guard lock(mutex_);
  published_ = counters_;
  if (is_closed()) fail(Status::connection_aborted, "the connection has ended");
}

u64 ComchConnection::counter(doca_comch_counter which) const {
  switch (which) {
    case DOCA_COMCH_COUNTER_SENT_MESSAGES:
      return published_.sent.messages;
    case DOCA_COMCH_COUNTER_SENT_BYTES:
      return published_.sent.bytes;
    case DOCA_COMCH_COUNTER_RECV_MESSAGES:
      return published_.received.messages;
    case DOCA_COMCH_COUNTER_RECV_BYTES:
      return published_.received.bytes;
  }
  fail(Status::invalid_value, "that is not a doca_comch_counter");
}

std::optional<Contact> ComchConnection::find_consumer(u32 id) {
  const std::lock_guard lock(mutex_);
  const auto found = peer_consumers_.find(id);
  return found == peer_consumers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<u32> ComchConnection::forget_a_consumer() {
  const std::lock_guard lock(mutex_);
  if (peer_consumers_.empty()) return std::nullopt;
  return peer_consumers_.extract(peer_consumers_.begin()).key();
}

}  // namespace softdpa::doca

softdpa::Status doca_comch_task_send::start() {
  return softdpa::live(connection).send(*this);
}
