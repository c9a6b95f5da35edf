#include "dpa/heap.h"

#include <algorithm>

namespace softdpa::dpa {
namespace {

/// Freed blocks are held back until they weigh this much. A big one has given back its pages, so
/// it weighs less than its size.
constexpr u64 quarantine_limit = 64 * MiB;

/// Stacks lie before all else, so that no overflow of a block can land in one. A heap smaller than
/// the settings allow is one of the simulator's thousands, which must be compact: a large gap takes
/// many of the kernel's mappings to forbid.
u64 stack_zone(u64 capacity) {
  return capacity < MiB ? capacity : 64 * MiB;
}

/// Successive processes start their blocks at different addresses, so that an address of one is
/// seldom valid in another.
isa::AddressRange zone_after_stacks(const engine::Memory& memory, u64 stacks, u64 serial) {
  const u64 start = memory.heap_start() + stacks + serial % 8 * (stacks / 2);
  return {start, engine::Memory::end - start};
}

u64 weight_of(const Allocation& block) {
  return std::min(block.extent.size, 4 * MiB);
}

/// Wide while the blocks are few, since an overflow that leaps the redzone into a neighbour is
/// missed.
u64 redzone_for(u64 size, Allocation::Use use, size_t blocks) {
  const bool wide = blocks < 1024 || use == Allocation::Use::stack;
  return std::clamp(align_up(size / 8, Heap::alignment),
                    wide ? 4 * KiB : engine::Memory::min_redzone, 64 * KiB);
}

}  // namespace

Heap::Heap(engine::Memory& memory, u64 capacity, u64 serial)
    : memory_(memory),
      capacity_(capacity),
      stack_space_({memory.heap_start(), stack_zone(capacity)}),
      space_(zone_after_stacks(memory, stack_zone(capacity), serial)) {}

std::optional<u64> Heap::allocate(u64 size, Allocation::Use use, u64 boundary) {
  const std::lock_guard lock(mutex_);
  const bool counts = use == Allocation::Use::user;
  if (size > (counts ? capacity_ - used_ : capacity_) || boundary > capacity_) return std::nullopt;
  const u64 redzone = redzone_for(size, use, blocks_.size());
  const u64 extent_size = align_up(size, alignment) + 2 * redzone + boundary - alignment;
  std::optional<u64> start;
  while (!(start = space_for(use).take(extent_size))) {
    if (quarantine_.empty()) return std::nullopt;
    recycle_oldest();
  }
  const Allocation block{{align_up(*start + redzone, boundary), size},
                         use,
                         {*start, extent_size},
                         current_host_call()};
  blocks_.emplace(*start, block);
  if (counts) used_ += size;
  memory_.expose(block);
  return block.address;
}

bool Heap::free(u64 address, Allocation::Use use) {
  const std::lock_guard lock(mutex_);
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return false;
  Allocation& block = std::prev(after)->second;
  if (block.address != address || block.use != use || block.freed) return false;

  block.freed = current_host_call();
  if (use == Allocation::Use::user) used_ -= block.size;
  memory_.hide(block);
  quarantine_.push_back(std::prev(after));
  quarantine_weight_ += weight_of(block);
  while (quarantine_weight_ > quarantine_limit) recycle_oldest();
  return true;
}

std::optional<Allocation> Heap::find(u64 address, u64 reach) const {
  const std::lock_guard lock(mutex_);
  const auto after = blocks_.upper_bound(address);
  if (after != blocks_.begin()) {
    const Allocation& block = std::prev(after)->second;
    if (address - block.extent.address < block.extent.size + reach) return block;
  }
  if (after != blocks_.end() && after->first - address <= reach) return after->second;
  return std::nullopt;
}

std::vector<Allocation> Heap::live_blocks() const {
  std::vector<Allocation> live;
  const std::lock_guard lock(mutex_);
  for (const auto& [start, block] : blocks_) {
    if (!block.freed) live.push_back(block);
  }
  return live;
}

u64 Heap::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

void Heap::recycle_oldest() {
  const auto block = blocks_.extract(quarantine_.front());
  quarantine_.pop_front();
  quarantine_weight_ -= weight_of(block.mapped());
  space_for(block.mapped().use).give(block.mapped().extent);
}

}  // namespace softdpa::dpa
