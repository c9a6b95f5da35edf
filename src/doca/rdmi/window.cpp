#include "doca/rdmi/window.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace softdpa::doca {

ReceiveWindow::ReceiveWindow(const nic::ProtectionDomain& domain, Range buffer, u32 slot_size)
    : nic_(*domain.nic),
      buffer_(buffer),
      slot_size_(std::min<u64>(slot_size, buffer.size)),
      slots_(buffer.size == 0 ? 0 : std::min<u64>(buffer.size / slot_size_, UINT32_MAX)),
      ring_(slots_ == 0 ? 0 : std::bit_ceil(std::min(slots_, nic::max_queue_size))),
      queue_(domain, {.ring = nic::Place::of(ring_.data()),
                      .size = static_cast<u32>(ring_.size()),
                      .doorbell = nic::Place::of(&doorbell_)}) {
  if (slots_ == 0) return;
  // Like an mmap's, the key is good in every domain, and so for kernels' windows.
  key_.emplace(domain.shared(), nic::Region{nic::Place::of(buffer.pointer()), buffer.size,
                                            nic::access::local_write});
  post_free_slots();
}

void ReceiveWindow::post_free_slots() {
  for (const u64 end = std::min(acked_ + slots_, delivered_ + ring_.size()); posted_ < end;
       ++posted_) {
    ring_[posted_ & (ring_.size() - 1)] = {slot_size_, key_->key(), address_of(posted_)};
  }
  nic::publish(doorbell_.receive, posted_ & 0xffff);
}

bool ReceiveWindow::admit(const nic::Cqe& entry) {
  if (entry.failed()) return !std::exchange(failed_, true);
  ++delivered_;
  post_free_slots();
  return true;
}

void ReceiveWindow::ack(u32 count) {
  if (count == 0) return;
  const u32 misses = queue_.counts().misses;
  const nic::Nic::Control lock(nic_);
  if (count > delivered_ - acked_) {
    fail(Status::invalid_value, "an ack of {} receives, with {} delivered and not yet acked", count,
         delivered_ - acked_);
  }
  acked_ += count;
  misses_at_ack_ = misses;
  post_free_slots();
}

u64 ReceiveWindow::claim() {
  if (slots_ == 0) return 0;
  const nic::Nic::Lock lock(nic_);
  return address_of(claimed_++);
}

void ReceiveWindow::describe(softdpa_rdmi_info& info) const {
  const nic::Nic::Lock lock(nic_);
  info.mkey = key_ ? key_->key() : 0;
  info.num_slots = slots_;
  info.slot_size = slot_size_;
  info.offset = buffer_.address;
  info.posted = claimed_;
  info.delivered = delivered_;
  info.acked = acked_;
}

}  // namespace softdpa::doca
