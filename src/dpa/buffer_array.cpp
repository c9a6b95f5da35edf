#include "dpa/buffer_array.h"

#include <doca_dpa_dev_buf.h>

namespace softdpa::dpa {

BufferArray::BufferArray(std::shared_ptr<Process> process, MappedAddress first, u64 buffer_size,
                         u64 count)
    : count_(count),
      block_(std::move(process), std::min(count, 4 * GiB) * sizeof(doca_dpa_dev_buf)) {
  auto* const buffers = reinterpret_cast<doca_dpa_dev_buf*>(block_.bytes());
  for (u64 index = 0; index < count; ++index)
    buffers[index] = {
        .addr = first.address + index * buffer_size, .len = buffer_size, .mmap = first.key};
}

u64 BufferArray::at(u64 index) const {
  if (index < count_) return block_.address() + index * sizeof(doca_dpa_dev_buf);
  throw DeviceError(
      Finding{Rule::heap_overflow,
              fmt::format("a buffer array of {} elements has no element {}", count_, index),
              {},
              "create a larger array, or mend the index"}
          .add("started", made_));
}

}  // namespace softdpa::dpa
