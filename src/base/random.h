#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <initializer_list>

#include "base/types.h"

namespace softdpa {

/// The choices of a seeded run: SplitMix64, and no distribution of the standard library's, so that
/// a seed means the same in every build. Safe from any thread.
class Random {
 public:
  explicit Random(u64 seed) : state_(mix(seed)) {}

  u64 next() { return mix(state_.fetch_add(step, std::memory_order_relaxed) + step); }
  /// `count` is positive.
  u64 below(u64 count) { return next() % count; }
  /// Never, for 0.
  bool one_in(u64 count) { return count != 0 && below(count) == 0; }
  /// From 1 to `most`, with every order of magnitude about as likely.
  u64 spread(u64 most) { return 1 + below(std::max<u64>(most >> below(std::bit_width(most)), 1)); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  static constexpr u64 step = 0x9e3779b97f4a7c15;

  static u64 mix(u64 value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }

  std::atomic<u64> state_;
};

}  // namespace softdpa
