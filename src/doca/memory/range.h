#pragma once

#include "base/status.h"
#include "base/types.h"

namespace softdpa::doca {

/// Bytes of this process, of the DPA's heap or of a peer: so numbers, not pointers.
struct Range {
  u64 address = 0;
  u64 size = 0;

  static Range at(const void* pointer, u64 size) { return {reinterpret_cast<u64>(pointer), size}; }

  void* pointer() const { return reinterpret_cast<void*>(address); }
  u64 end() const { return address + size; }
  bool wraps() const { return end() < address; }
  /// Fails with invalid_value if nothing could be registered there.
  void require_memory() const {
    if (address == 0 || size == 0 || wraps())
      fail(Status::invalid_value, "{} bytes at {:#x} are no range of memory", size, address);
  }
  bool contains(const Range& part) const {
    return part.address >= address && part.size <= size &&
           part.address - address <= size - part.size;
  }
};

}  // namespace softdpa::doca
