#pragma once

#include "base/hash.h"

namespace softdpa::fabric {

/// SplitMix64, with its own distributions: those of <random> differ between standard libraries.
class Random {
 public:
  /// What the numbers are for. A change to one use leaves those of the others as they were.
  enum class Stream : u64 { marks, losses, paths, traffic };

  Random(u64 seed, Stream stream, u64 index = 0)
      : state_(split_mix(split_mix(split_mix(seed) + static_cast<u64>(stream)) + index)) {}

  u64 next() { return split_mix(state_ += split_mix_step); }
  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  u64 below(u64 limit) { return static_cast<u64>(fraction() * static_cast<double>(limit)); }

 private:
  u64 state_;
};

}  // namespace softdpa::fabric
