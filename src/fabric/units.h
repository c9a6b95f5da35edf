// The simulator's times and rates.
#pragma once

#include <limits>
#include <optional>
#include <string_view>

#include "base/quantity.h"

namespace softdpa::fabric {

/// Virtual time. A byte takes 10 of these at 800 Gb/s.
using Picoseconds = u64;
using BitsPerSecond = u64;

inline constexpr Picoseconds nanosecond = 1000;
inline constexpr Picoseconds microsecond = 1000 * nanosecond;
inline constexpr Picoseconds millisecond = 1000 * microsecond;
inline constexpr Picoseconds second = 1000 * millisecond;
/// No simulation goes beyond this, so sums of a few times never overflow.
inline constexpr Picoseconds end_of_time = 3600 * second;

inline constexpr BitsPerSecond gbps = 1'000'000'000;

constexpr double in_microseconds(Picoseconds time) {
  return static_cast<double>(time) / microsecond;
}

constexpr double gbps_of(u64 bytes, Picoseconds time) {
  return time == 0 ? 0 : 8000.0 * static_cast<double>(bytes) / static_cast<double>(time);
}

/// With a unit from ps to s. Only 0 needs none.
std::optional<Picoseconds> parse_time(std::string_view text);

}  // namespace softdpa::fabric
