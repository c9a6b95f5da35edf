#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <initializer_list>

#include "base/hash.h"

namespace softdpa {

/// The choices of a seeded run: SplitMix64, and no distribution of the standard library's, so that
/// a seed means the same in every build. Safe from any thread.
class Random {
 public:
  explicit Random(u64 seed) : state_(split_mix(seed)) {}

  u64 next() {
    return split_mix(state_.fetch_add(split_mix_step, std::memory_order_relaxed) + split_mix_step);
  }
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
  std::atomic<u64> state_;
};

}  // namespace softdpa
