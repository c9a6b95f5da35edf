// Times, rates and sizes as people write them.
#pragma once

#include <limits>
#include <optional>
#include <string_view>

#include "base/types.h"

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

/// A number that is not negative, such as 12, 0.5 or 1e-6.
std::optional<double> parse_number(std::string_view text);
/// The same, or a percentage.
std::optional<double> parse_fraction(std::string_view text);
/// With a unit from ps to s. Only 0 needs none.
std::optional<Picoseconds> parse_time(std::string_view text);
/// As in 100G, 25Gbps, 400Gb/s or 500M: powers of 1000.
std::optional<BitsPerSecond> parse_rate(std::string_view text);
/// As in 1500, 64K, 1.5MB or 2GiB: powers of 1024, as everywhere in softdpa.
std::optional<u64> parse_bytes(std::string_view text);

}  // namespace softdpa::fabric
