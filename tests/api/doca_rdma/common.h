#pragma once

#include <doca_dev.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <random>
#include <span>
#include <stdexcept>
#include <vector>

#include "base/types.h"

namespace softdpa::test {

using Bytes = std::vector<u8>;

/// Ends the test, from any depth, unless the call succeeded.
inline void ok(doca_error_t result, const char* file = __builtin_FILE(),
               int line = __builtin_LINE()) {
  if (result == DOCA_SUCCESS) return;
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " +
                           doca_error_get_name(result));
}

inline Bytes random_bytes(size_t size, u32 seed) {
  Bytes bytes(size);
  std::ranges::generate(bytes, std::mt19937(seed));
  return bytes;
}

/// Calls `done` until it says so, and ends the test if that takes absurdly long.
template <class Done>
void until(const Done& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never happened");
  }
}

inline doca_dev* open_device(u32 index) {
  doca_devinfo** list = nullptr;
  u32 count = 0;
  doca_dev* dev = nullptr;
  ok(doca_devinfo_create_list(&list, &count));
  ok(doca_dev_open(list[index], &dev));
  ok(doca_devinfo_destroy_list(list));
  return dev;
}

}  // namespace softdpa::test
