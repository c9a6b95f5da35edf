#include <bit>

#include "nic/host_queues.h"

namespace softdpa::nic {
namespace {

u32 receive_stride(u32 sges, bool linked) {
  if (sges > max_sges)
    fail(Status::invalid_value, "a receive has at most {} pieces, not {}", max_sges, sges);
  return std::bit_ceil(std::max(sges, 1U) + linked) * segment_size;
}

u32 receive_entries(u32 depth, bool linked) {
  if (depth > max_queue_size - linked) {
    fail(Status::invalid_value, "a receive queue holds at most {} requests, not {}",
         max_queue_size - linked, depth);
  }
  return depth + linked == 0 ? 0 : std::bit_ceil(depth + linked);
}

}  // namespace

HostRq::HostRq(const ProtectionDomain& domain, u32 depth, u32 sges, EventSink* events, bool shared)
    : linked_(shared),
      stride_(receive_stride(sges, shared)),
      ids_(receive_entries(depth, shared)),
      ring_(ids_.size() * stride_),
      last_free_(ids_.size() - 1),
      queue_(domain, {Place::of(ring_.data()), u32(ids_.size()), stride_, Place::of(&doorbell_),
                      linked_, events}) {
  for (u32 index = 0; linked_ && index < last_free_; ++index) link_of(index).next = index + 1;
}

Status HostRq::post(u64 id, std::span<const Sge> sges) {
  if (sges.size() > max_sges()) return Status::invalid_value;
  const std::lock_guard lock(mutex_);
  if (posted_ - completed_.load(std::memory_order_acquire) == depth()) return Status::full;
  const u32 index =
      linked_ ? std::exchange(first_free_, link_of(first_free_).next) : posted_ & (ids_.size() - 1);
  ids_[index] = id;
  write_receive(
      std::span(ring_).subspan(index * stride_, stride_).subspan(linked_ ? sizeof(NextSegment) : 0),
      sges);
  publish(doorbell_.receive, ++posted_ & 0xffff);
  return Status::ok;
}

u64 HostRq::complete(u16 counter) {
  std::unique_lock lock(mutex_, std::defer_lock);
  const u32 index = counter & (ids_.size() - 1);
  if (linked_) {  // Otherwise only one completion queue ever comes here.
    lock.lock();
    link_of(std::exchange(last_free_, index)).next = index;
  }
  const u64 id = ids_[index];
  completed_.store(completed_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  return id;
}

void HostRq::reset() {
  const std::lock_guard lock(mutex_);
  completed_ = posted_ = 0;
  publish(doorbell_.receive, 0);
}

}  // namespace softdpa::nic
