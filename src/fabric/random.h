#pragma once

#include "base/types.h"

namespace softdpa::fabric {

/// SplitMix64, with its own distributions: those of <random> differ between standard libraries.
class Random {
 public:
  /// What the numbers are for. A change to one use leaves those of the others as they were.
  enum class Stream : u64 { marks, losses, paths, traffic };

  Random(u64 seed, Stream stream, u64 index = 0)
      : state_(mix(mix(mix(seed) + static_cast<u64>(stream)) + index)) {}

  u64 next() { return mix(state_ += 0x9e3779b97f4a7c15); }
  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  u64 below(u64 limit) { return static_cast<u64>(fraction() * static_cast<double>(limit)); }

 private:
  static constexpr u64 mix(u64 value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }

  u64 state_;
};

}  // namespace softdpa::fabric
