// The host's calls on a DPA process's memory. Each checks its whole range first: a mistake raises a
// finding, fails with invalid_value, and changes nothing.
#pragma once

#include "dpa/process.h"

namespace softdpa::dpa {

/// Fails with driver if the heap is full, as a card does.
u64 allocate(Process& process, u64 size, u64 boundary = Heap::alignment);
/// Freeing 0 does nothing.
void free(Process& process, u64 address);

/// Gives where the range lies in the host's memory.
u8* check_range(Process& process, u64 address, u64 size, engine::Access access);

void copy_to_device(Process& process, u64 address, const void* source, u64 size);
void copy_from_device(Process& process, void* destination, u64 address, u64 size);
void fill(Process& process, u64 address, u8 value, u64 size);

}  // namespace softdpa::dpa
