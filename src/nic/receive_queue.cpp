#include "nic/receive_queue.h"

#include <bit>

#include "base/status.h"
#include "nic/nic.h"

namespace softdpa::nic {

ReceiveQueue::ReceiveQueue(const ProtectionDomain& domain, const RqConfig& config)
    : domain_(domain), config_(config) {
  if (std::popcount(config.size) > 1 || config.size > max_queue_size) {
    fail(Status::invalid_value, "a receive queue's size is a power of two up to {}, not {}",
         max_queue_size, config.size);
  }
  if (!std::has_single_bit(config.stride) || config.stride < segment_size || config.stride > 512) {
    fail(Status::invalid_value, "a receive entry's size is a power of two from 16 to 512, not {}",
         config.stride);
  }
  number_ = Nic::Control(*domain.nic)->new_number();
}

void ReceiveQueue::set_limit(u32 limit) {
  const Nic::Control lock(*domain_.nic);
  limit_ = limit;
}

ReceiveQueue::Counts ReceiveQueue::counts() const {
  const Nic::Lock lock(*domain_.nic);
  return {taken_, available(), limit_, misses_};
}

u32 ReceiveQueue::available() const {
  return config_.size == 0 ? 0 : u16(read_counter(config_.doorbell).value_or(taken_) - taken_);
}

bool ReceiveQueue::take(TakenReceive& receive) {
  const u32 left = available();
  if (left == 0) {
    ++misses_;
    return false;
  }
  const u32 index = next_ & (config_.size - 1);
  const u8* entry = config_.ring.reach(u64{index} * config_.stride, config_.stride, false);
  if (entry == nullptr) return false;
  const u8* const end = entry + config_.stride;

  receive.counter = config_.linked ? index : next_;
  ++taken_;
  ++next_;
  if (config_.linked) {
    next_ = load_big_endian<u16>(entry + offsetof(NextSegment, next));
    entry += sizeof(NextSegment);
  }
  receive.capacity = 0;
  receive.sges.clear();
  for (DataSegment segment; entry != end; entry += sizeof segment) {
    std::memcpy(&segment, entry, sizeof segment);
    if (segment.key == terminating_key) break;
    receive.sges.push_back({segment.address, segment.length, segment.key});
    receive.capacity += segment.length;
  }

  if (left <= limit_) {
    limit_ = 0;
    if (config_.events != nullptr) config_.events->on_event(Event::srq_limit);
  }
  return true;
}

}  // namespace softdpa::nic
