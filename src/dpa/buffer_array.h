#pragma once

#include "dpa/library_block.h"

namespace softdpa::dpa {

/// Buffers of one size, end to end in an mmap, as device code has them.
class BufferArray : Pinned {
 public:
  static constexpr const char* kind = "buffer array";

  BufferArray(std::shared_ptr<Process> process, MappedAddress first, u64 buffer_size, u64 count);

  /// The address of a doca_dpa_dev_buf. Throws a DeviceError if there is no such element.
  u64 at(u64 index) const;

 private:
  const u64 count_;
  const HostCall made_ = current_host_call();
  LibraryBlock block_;
};

}  // namespace softdpa::dpa
