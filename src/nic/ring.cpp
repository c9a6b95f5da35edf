#include "nic/ring.h"

#include <sys/mman.h>

#include <cstring>

#include "base/status.h"

namespace softdpa::nic {
namespace {

constexpr u32 slots_kept_for_acks = RingMemory::slot_count / 4;
constexpr u32 line_size = 64;
constexpr u32 slots_prefetched_to_write = 6;
constexpr u32 packets_per_hint = 4;
constexpr u32 largest_carried = max_segment + sizeof(roce::Grh);

/// Where `size` bytes go that follow position `end`: in one piece, so perhaps on the next lap.
u64 bulk_start(u64 end, u32 size) {
  const u64 start = align_up(end, line_size);
  const bool wraps = start % RingMemory::bulk_size + size > RingMemory::bulk_size;
  return wraps ? align_up(start, RingMemory::bulk_size) : start;
}

void prefetch_to_write(const void* line) {
#if defined(__x86_64__)
  // Without -mprfchw the builtin would fetch it for reading.
  asm volatile("prefetchw %0" : : "m"(*static_cast<const u8*>(line)));
#else
  __builtin_prefetch(line, 1);
#endif
}

}  // namespace

void RingUnmapper::operator()(RingMemory* memory) const {
  munmap(memory, sizeof *memory);
}

RingMapping map_ring(int fd) {
  void* const memory = mmap(nullptr, sizeof(RingMemory), PROT_READ | PROT_WRITE,
                            fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED) fail_errno("cannot map a link's memory");
  return RingMapping(static_cast<RingMemory*>(memory));
}

/// Looks at the reader's counter only when what we last saw of it is not enough.
bool RingWriter::fits(u32 slots, u64 bulk_end) {
  const auto enough = [&] {
    return produced_ - freed_ + slots <= RingMemory::slot_count &&
           bulk_end - bulk_freed_ <= RingMemory::bulk_size;
  };
  if (enough()) return true;
  freed_ = std::clamp(consumed(), freed_, produced_);
  for (; !bulk_users_.empty() && bulk_users_.front().first < freed_; bulk_users_.pop()) {
    bulk_freed_ = bulk_users_.front().second;
  }
  return enough();
}

bool RingWriter::has_room() {
  return fits(2 * slots_kept_for_acks, bulk_start(bulk_end_, largest_carried) + largest_carried);
}

u8* RingWriter::reserve(const roce::Packet& packet) {
  const u32 size = prefix_size(packet) + packet.length;
  const bool is_ack = size == 0 && is_response(packet.meaning().operation);
  const u32 slots = is_ack ? 1 : slots_kept_for_acks;
  reserved_end_ = bulk_end_;
  if (size <= RingMemory::small_size) return fits(slots, bulk_end_) ? staged_.data() : nullptr;

  const u64 start = bulk_start(bulk_end_, size);
  reserved_end_ = start + size;
  return fits(slots, reserved_end_) ? &memory_.bulk[start % RingMemory::bulk_size] : nullptr;
}

void RingWriter::send(const roce::Packet& packet, u32 function) {
  constexpr u32 first_line = sizeof packet - RingMemory::header_size;
  RingMemory::Slot& slot = memory_.slot(produced_);
  u8* const payload = slot.bytes + RingMemory::header_size;
  const u32 size = prefix_size(packet) + packet.length;
  if (size > RingMemory::small_size) {
    bulk_users_.push({produced_, bulk_end_ = reserved_end_});
  } else if (size > first_line) {
    std::memcpy(payload + first_line, &staged_[first_line], staged_.size() - first_line);
  }
  slot.function = function;
  std::memcpy(slot.bytes, &packet, RingMemory::header_size);
  std::memcpy(payload, size == 0 ? static_cast<const void*>(&packet.operand) : staged_.data(),
              first_line);
  slot.sequence.store(++produced_, std::memory_order_release);
}

void RingWriter::prefetch() {
  prefetched_ = std::max(prefetched_, produced_);
  while (prefetched_ < produced_ + slots_prefetched_to_write)
    prefetch_to_write(&memory_.slot(++prefetched_));
  const u32 since_hint = produced_ % packets_per_hint;
  if (since_hint == 0) memory_.produced.store(produced_, std::memory_order_relaxed);
  if (since_hint == packets_per_hint / 2) prefetch_to_write(&memory_.produced);
}

u32 RingReader::prefetch(u32 most) const {
  const u64 end = std::min(memory_.produced.load(std::memory_order_relaxed), consumed_ + most);
  u32 count = 0;
  for (; consumed_ + count < end; ++count) __builtin_prefetch(&memory_.slot(consumed_ + count));
  return count;
}

bool RingReader::peek(Arrival& arrival) {
  if (!has_packet()) return false;
  const RingMemory::Slot& next = slot();
  __builtin_prefetch(&memory_.slot(consumed_ + 1));  // The next look is there.
  arrival.function = next.function;
  std::memcpy(&arrival.packet, next.bytes, sizeof arrival.packet);
  std::atomic_signal_fence(std::memory_order_seq_cst);  // From here on, only the copy is read.
  broken_ = arrival.packet.length > max_segment;
  if (broken_) return false;

  const u32 prefix = prefix_size(arrival.packet);
  const u32 size = prefix + arrival.packet.length;
  in_bulk_ = size > RingMemory::small_size;
  if (in_bulk_) {
    const u64 start = bulk_start(bulk_end_, size);
    bulk_end_ = start + size;
    arrival.payload = &memory_.bulk[start % RingMemory::bulk_size] + prefix;
  } else {
    arrival.payload = next.bytes + RingMemory::header_size + prefix;
  }
  return true;
}

void RingReader::pop() {
  ++consumed_;
  if (in_bulk_) memory_.consumed.store(consumed_, std::memory_order_release);
}

bool RingReader::publish(bool answered) {
  if (answered && answered_ != consumed_) {
    memory_.answered.store(answered_ = consumed_, std::memory_order_release);
  }
  if (published_ == consumed_) return false;
  memory_.consumed.store(published_ = consumed_, std::memory_order_release);
  return true;
}

}  // namespace softdpa::nic
