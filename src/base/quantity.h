// Rates, sizes and shares as people write them.
#pragma once

#include <optional>
#include <string_view>

#include "base/types.h"

namespace softdpa {

struct Quantity {
  double number = 0;  ///< Finite, and not negative.
  std::string_view unit;

  /// Rounded. Nothing if it takes more than 63 bits.
  std::optional<u64> times(u64 scale) const;
};
std::optional<Quantity> split_quantity(std::string_view text);

/// A number that is not negative, such as 12, 0.5 or 1e-6.
std::optional<double> parse_number(std::string_view text);
/// The same, or a percentage.
std::optional<double> parse_fraction(std::string_view text);
/// Bits a second, as in 100G, 25Gbps, 400Gb/s or 500M: powers of 1000.
std::optional<u64> parse_rate(std::string_view text);
/// As in 1500, 64K, 1.5MB or 2GiB: powers of 1024, as everywhere in softdpa.
std::optional<u64> parse_bytes(std::string_view text);

}  // namespace softdpa
