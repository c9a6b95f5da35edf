#include <sched.h>

#include <bit>

#include "nic/host_queues.h"
#include "nic/tracing.h"

namespace softdpa::nic {
namespace {

/// A poller that has waited this long may be keeping its peer from the CPU.
constexpr u32 polls_before_yielding = 4096;
/// On a network each is a system call, and counts as this many.
constexpr u32 network_poll_weight = 32;

std::vector<Cqe> make_completion_ring(u32 size) {
  if (size == 0 || size > max_completions) {
    fail(Status::invalid_value, "a completion queue has from 1 to {} entries, not {}",
         max_completions, size);
  }
  std::vector<Cqe> ring(std::bit_ceil(size));
  clear_completions(ring);
  return ring;
}

CqConfig with_ring(CqConfig config, std::span<Cqe> ring, DoorbellRecord& doorbell) {
  config.ring = Place::of(ring.data());
  config.size = ring.size();
  config.doorbell = Place::of(&doorbell);
  return config;
}

}  // namespace

HostCq::HostCq(Nic& nic, const CqConfig& config)
    : nic_(nic),
      ring_(make_completion_ring(config.size)),
      queue_(nic, with_ring(config, ring_, doorbell_)) {}

[[gnu::flatten]] u32 HostCq::poll(std::span<Completion> into) {
  {
    const std::lock_guard lock(mutex_);
    const bool busy = completion_at(ring_, consumer_) != nullptr || nic_.poll();
    const u32 count = take(into);
    empty_polls_ = busy ? 0 : empty_polls_ + (nic_.card().network() ? network_poll_weight : 1);
    if (count != 0 || empty_polls_ < polls_before_yielding || empty_polls_ % 256 != 0) return count;
  }
  sched_yield();
  return 0;
}

u32 HostCq::take(std::span<Completion> into) {
  u32 count = 0;
  for (; count < into.size(); ++count, ++consumer_) {
    const Cqe* const entry = completion_at(ring_, consumer_);
    if (entry == nullptr) break;
    if (entry->signature == foreign) [[unlikely]] {
      into[count] = {entry->wqe_counter, *entry};
      continue;
    }
    if (trace::is_on()) [[unlikely]]
      trace_read(*entry);
    if (last_qp_ == nullptr || last_qp_->number() != entry->qp()) last_qp_ = qps_.at(entry->qp());
    into[count] = {last_qp_->complete(*entry), *entry};
  }
  if (count != 0) publish(doorbell_.receive, consumer_ & 0xffffff);
  return count;
}

void HostCq::arm(bool solicited_only) {
  const std::lock_guard lock(mutex_);
  queue_.arm(consumer_, solicited_only);
  nic_.stop_polling();
}

void HostCq::resize(u32 size) {
  std::vector<Cqe> ring = make_completion_ring(size);
  const std::lock_guard lock(mutex_);
  queue_.resize(Place::of(ring.data()), ring.size(), consumer_);
  ring_ = std::move(ring);
}

void HostCq::attach(HostQp& qp) {
  const std::lock_guard lock(mutex_);
  qps_[qp.number()] = &qp;
}

void HostCq::purge(HostQp& qp, bool detach) {
  const std::lock_guard lock(mutex_);
  u32 end = consumer_;
  while (end - consumer_ < size() && completion_at(ring_, end) != nullptr) ++end;

  // The others move up towards the producer. Each slot keeps its own owner bit.
  u32 kept = end;
  for (u32 index = end; index-- != consumer_;) {
    const Cqe entry = ring_[index % size()];
    if (entry.qp() == qp.number() && entry.signature != foreign) {
      qp.complete(entry);
      continue;
    }
    Cqe& slot = ring_[--kept % size()];
    const u8 owner = slot.opcode_and_owner & 1;
    slot = entry;
    slot.opcode_and_owner = (entry.opcode_and_owner & ~1) | owner;
  }
  publish(doorbell_.receive, (consumer_ = kept) & 0xffffff);
  if (detach) qps_.erase(qp.number());
  last_qp_ = nullptr;
}

}  // namespace softdpa::nic
