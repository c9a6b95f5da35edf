#pragma once

#include <span>
#include <type_traits>

#include "base/handle.h"

namespace softdpa {

/// A buffer argument. Fails with invalid_value if it is null or empty.
template <class Void>
auto required_bytes(Void* start, size_t size) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const u8, u8>;
  if (size == 0) fail(Status::invalid_value, "a size is 0");
  return std::span<Byte>(&required(static_cast<Byte*>(start)), size);
}

}  // namespace softdpa
