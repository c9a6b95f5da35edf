#include "dpa/free_space.h"

#include <algorithm>

namespace softdpa::dpa {

std::optional<u64> FreeSpace::take(u64 size) {
  const auto best = gaps_by_size_.lower_bound({size, 0});
  if (best == gaps_by_size_.end()) return std::nullopt;
  const auto [gap_size, address] = *best;
  gaps_by_size_.erase(best);
  gap_sizes_.erase(address);
  if (gap_size > size) give({address + size, gap_size - size});
  return address;
}

void FreeSpace::give(isa::AddressRange range) {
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

}  // namespace softdpa::dpa
