// Mmaps and buffers, as the DPA reaches them.
#pragma once

#include "doca/memory/buffer.h"

namespace softdpa::doca {

/// The handle by which device code names an mmap, which must be started.
u32 device_key(Mmap& mmap, dpa::Machine& machine);

/// Between the DPA's memory and the start of a buffer, wherever that lies.
void copy_buffer_to_device(dpa::Process& process, u64 address, const Buffer& source, u64 size);
void copy_buffer_from_device(dpa::Process& process, const Buffer& target, u64 address, u64 size);

}  // namespace softdpa::doca
