#pragma once

#include <map>
#include <optional>
#include <set>

#include "isa/elf.h"

namespace softdpa::dpa {

/// The unused parts of a range of addresses. It takes the best fit, and joins neighbours.
class FreeSpace {
 public:
  explicit FreeSpace(isa::AddressRange all) { give(all); }

  std::optional<u64> take(u64 size);
  void give(isa::AddressRange range);

 private:
  std::map<u64, u64> gap_sizes_;                ///< By address,
  std::set<std::pair<u64, u64>> gaps_by_size_;  ///< and as pairs of size and address.
};

}  // namespace softdpa::dpa
