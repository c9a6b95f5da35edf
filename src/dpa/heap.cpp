#include "dpa/heap.h"

#include <algorithm>

namespace softdpa::dpa {
namespace {

/// Freed blocks are held back until they weigh this much. A big one has given back its pages, so
/// it weighs less than its size.
constexpr u64 quarantine_limit = 64 * MiB;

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

Heap::Heap(engine::Memory& memory, u64 capacity) : memory_(memory), capacity_(capacity) {
  give_space({memory.heap_start(), engine::Memory::end - memory.heap_start()});
}

std::optional<u64> Heap::allocate(u64 size, Allocation::Use use) {
  const std::lock_guard lock(mutex_);
  const bool counts = use == Allocation::Use::user;
  if (size > (counts ? capacity_ - used_ : capacity_)) return std::nullopt;
  const u64 redzone = redzone_for(size, use, blocks_.size());
  const u64 extent_size = align_up(size, alignment) + 2 * redzone;
  std::optional<u64> start;
  while (!(start = take_space(extent_size))) {
    if (quarantine_.empty()) return std::nullopt;
    recycle_oldest();
  }
  const Allocation block{{*start + redzone, size}, use, {*start, extent_size}, current_host_call()};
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
  quarantine_.push_back(block.extent.address);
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

u64 Heap::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

std::optional<u64> Heap::take_space(u64 size) {
  const auto best = gaps_by_size_.lower_bound({size, 0});
  if (best == gaps_by_size_.end()) return std::nullopt;
  const auto [gap_size, address] = *best;
  gaps_by_size_.erase(best);
  gap_sizes_.erase(address);
  if (gap_size > size) give_space({address + size, gap_size - size});
  return address;
}

void Heap::give_space(isa::AddressRange range) {
  const auto absorb = [&](auto gap) {
    range = {std::min(range.address, gap->first), range.size + gap->second};
    gaps_by_size_.erase({gap->second, gap->first});
    return gap_sizes_.erase(gap);
  };
  auto next = gap_sizes_.lower_bound(range.address);
  if (next != gap_sizes_.end() && next->first == range.end()) next = absorb(next);
  if (next != gap_sizes_.begin() &&
      std::prev(next)->first + std::prev(next)->second == range.address) {
    absorb(std::prev(next));
  }
  gap_sizes_.emplace(range.address, range.size);
  gaps_by_size_.emplace(range.size, range.address);
}

void Heap::recycle_oldest() {
  const auto block = blocks_.extract(quarantine_.front());
  quarantine_.pop_front();
  quarantine_weight_ -= weight_of(block.mapped());
  give_space(block.mapped().extent);
}

}  // namespace softdpa::dpa
