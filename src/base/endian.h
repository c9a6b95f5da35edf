// Big-endian fields, as the wire and the card's queues have them.
#pragma once

#include <bit>
#include <concepts>
#include <cstring>

#include "base/types.h"

namespace softdpa {

/// Converts between the host's byte order and big-endian, in either direction.
template <std::unsigned_integral T>
constexpr T swap_big_endian(T value) {
  if constexpr (std::endian::native == std::endian::big || sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return __builtin_bswap16(value);
  } else if constexpr (sizeof(T) == 4) {
    return __builtin_bswap32(value);
  } else {
    return __builtin_bswap64(value);
  }
}

/// A struct member that is stored big-endian and reads as an ordinary number.
template <std::unsigned_integral T>
class BigEndian {
 public:
  BigEndian() = default;
  constexpr BigEndian(T value) : stored_(swap_big_endian(value)) {}
  constexpr operator T() const { return swap_big_endian(stored_); }

 private:
  T stored_;
};

using be16 = BigEndian<u16>;
using be32 = BigEndian<u32>;
using be64 = BigEndian<u64>;

/// These take any alignment.
template <std::unsigned_integral T>
T load_big_endian(const void* from) {
  T stored;
  std::memcpy(&stored, from, sizeof stored);
  return swap_big_endian(stored);
}

template <std::unsigned_integral T>
void store_big_endian(void* to, T value) {
  const T stored = swap_big_endian(value);
  std::memcpy(to, &stored, sizeof stored);
}

}  // namespace softdpa
