// The operators of instructions.def, on numbers. T is u64, or u32 for the result of word().
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/types.h"

namespace softdpa::isa::operators {

template <class T>
constexpr auto as_signed(T a) {
  return static_cast<std::make_signed_t<T>>(a);
}

/// Shifts use only the low bits of their count.
template <class T>
constexpr int count_for(u64 b) {
  return static_cast<int>(b % (8 * sizeof(T)));
}

constexpr u32 word(u64 a) {
  return static_cast<u32>(a);
}
constexpr u64 sext(u32 a) {
  return static_cast<u64>(as_signed(a));
}
constexpr u64 zext(u32 a) {
  return a;
}
constexpr u64 sext_byte(u64 a) {
  return static_cast<u64>(static_cast<i8>(a));
}
constexpr u64 sext_half(u64 a) {
  return static_cast<u64>(static_cast<i16>(a));
}

constexpr u64 less(u64 a, u64 b) {
  return as_signed(a) < as_signed(b) ? 1 : 0;
}
constexpr u64 below(u64 a, u64 b) {
  return a < b ? 1 : 0;
}
constexpr u64 not_less(u64 a, u64 b) {
  return less(a, b) ^ 1;
}
constexpr u64 not_below(u64 a, u64 b) {
  return below(a, b) ^ 1;
}
constexpr u64 equal(u64 a, u64 b) {
  return a == b ? 1 : 0;
}
constexpr u64 unequal(u64 a, u64 b) {
  return equal(a, b) ^ 1;
}

constexpr u64 and_not(u64 a, u64 b) {
  return a & ~b;
}
constexpr u64 or_not(u64 a, u64 b) {
  return a | ~b;
}

// clang-format off
template <class T> constexpr T shl(T a, u64 b) { return a << count_for<T>(b); }
template <class T> constexpr T shr(T a, u64 b) { return a >> count_for<T>(b); }
template <class T> constexpr T sar(T a, u64 b) { return as_signed(a) >> count_for<T>(b); }
template <class T> constexpr T rotl(T a, u64 b) { return std::rotl(a, count_for<T>(b)); }
template <class T> constexpr T rotr(T a, u64 b) { return std::rotr(a, count_for<T>(b)); }

template <class T> constexpr T leading_zeros(T a) { return std::countl_zero(a); }
template <class T> constexpr T trailing_zeros(T a) { return std::countr_zero(a); }
template <class T> constexpr T ones(T a) { return std::popcount(a); }

template <class T> constexpr T replace(T /*a*/, T b) { return b; }
template <class T> constexpr T smin(T a, T b) { return std::min(as_signed(a), as_signed(b)); }
template <class T> constexpr T smax(T a, T b) { return std::max(as_signed(a), as_signed(b)); }
template <class T> constexpr T umin(T a, T b) { return std::min(a, b); }
template <class T> constexpr T umax(T a, T b) { return std::max(a, b); }

// Division never traps: by zero it gives all ones and leaves the dividend, and overflow wraps.
template <class T> constexpr T udiv(T a, T b) { return b == 0 ? ~T{0} : a / b; }
template <class T> constexpr T urem(T a, T b) { return b == 0 ? a : a % b; }
// clang-format on

template <class T>
constexpr T sdiv(T a, T b) {
  if (b == 0) return ~T{0};
  return as_signed(b) == -1 ? -a : as_signed(a) / as_signed(b);
}

template <class T>
constexpr T srem(T a, T b) {
  if (b == 0) return a;
  return as_signed(b) == -1 ? 0 : as_signed(a) % as_signed(b);
}

constexpr u64 high_unsigned(u64 a, u64 b) {
  return (static_cast<__uint128_t>(a) * b) >> 64;
}
constexpr u64 high_mixed(u64 a, u64 b) {
  return high_unsigned(a, b) - (sar(a, 63) & b);
}
constexpr u64 high_signed(u64 a, u64 b) {
  return high_mixed(a, b) - (sar(b, 63) & a);
}

constexpr u64 set_bit(u64 a, u64 b) {
  return a | shl(u64{1}, b);
}
constexpr u64 clear_bit(u64 a, u64 b) {
  return a & ~shl(u64{1}, b);
}
constexpr u64 flip_bit(u64 a, u64 b) {
  return a ^ shl(u64{1}, b);
}

constexpr u64 swap_bytes(u64 a) {
  return __builtin_bswap64(a);
}

/// 0xff for each byte of `a` that is zero.
constexpr u64 zero_bytes(u64 a) {
  constexpr u64 low_bits = 0x7f7f7f7f7f7f7f7f;
  return (~(((a & low_bits) + low_bits) | a | low_bits) >> 7) * 0xff;
}

constexpr __uint128_t carryless_product(u64 a, u64 b) {
  __uint128_t product = 0;
  for (; b != 0; b &= b - 1) product ^= static_cast<__uint128_t>(a) << std::countr_zero(b);
  return product;
}

constexpr u64 carryless_low(u64 a, u64 b) {
  return carryless_product(a, b);
}
constexpr u64 carryless_high(u64 a, u64 b) {
  return carryless_product(a, b) >> 64;
}
constexpr u64 carryless_reversed(u64 a, u64 b) {
  return carryless_product(a, b) >> 63;
}

}  // namespace softdpa::isa::operators

/// A row's result as a function of two register values. Expand it where the operators are visible.
#define SOFTDPA_RESULT_FUNCTION(type, result)                  \
  [](u64 first, u64 second) {                                  \
    const auto a = static_cast<type>(first);                   \
    [[maybe_unused]] const auto b = static_cast<type>(second); \
    return static_cast<u64>(result);                           \
  }
