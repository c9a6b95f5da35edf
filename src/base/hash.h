// Stored formats and seeds depend on the values of these.
#pragma once

#include <string_view>

#include "base/types.h"

namespace softdpa {

constexpr u64 fnv1a(std::string_view bytes) {
  u64 hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<u8>(byte)) * 0x100000001b3;
  return hash;
}

/// SplitMix64 gives split_mix() of a counter that goes up by this.
inline constexpr u64 split_mix_step = 0x9e3779b97f4a7c15;

constexpr u64 split_mix(u64 value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

}  // namespace softdpa
