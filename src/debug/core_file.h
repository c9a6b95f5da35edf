// An ELF core in Linux's layout for RISC-V, which gdb reads beside the device executable.
#pragma once

#include "base/file.h"
#include "dpa/process.h"
#include "gdb/target.h"

namespace softdpa::debug {

/// Memory that device code can read, with the gaps between near neighbours.
struct CoreContents {
  std::vector<isa::AddressRange> ranges;
  u64 bytes_left_out = 0;
};

/// Takes all stacks, and then the rest, smallest first, while it comes to no more than `limit`.
CoreContents choose_contents(const dpa::Process& process, u64 limit);

/// gdb selects the first thread. Runs of zeros become holes.
void write_core(const Fd& file, std::string_view name, const engine::Memory& memory,
                const CoreContents& contents, std::span<const gdb::Thread> threads,
                gdb::Signal signal);

}  // namespace softdpa::debug
