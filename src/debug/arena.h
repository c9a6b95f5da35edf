// Reads a DPA process's memory while the host or the NIC may be writing it.
#pragma once

#include <cstring>
#include <string>

#include "engine/memory.h"

namespace softdpa::debug {

/// The range must lie within the arena.
inline std::string copy_of(const engine::Memory& memory, isa::AddressRange range) {
  std::string bytes(range.size, '\0');
  char* to = bytes.data();
  u64 from = range.address + memory.bias();
  const u64 end = from + range.size;
  for (; end - from >= sizeof(u64); from += sizeof(u64), to += sizeof(u64)) {
    const u64 word = engine::load_racy<u64>(from);
    std::memcpy(to, &word, sizeof word);
  }
  while (from < end) *to++ = engine::load_racy<char>(from++);
  return bytes;
}

/// As many of the bytes as device code could read.
inline std::string read_arena(const engine::Memory& memory, isa::AddressRange range) {
  return copy_of(memory, {range.address,
                          memory.allowed_bytes(range.address, range.size, engine::Access::read)});
}

}  // namespace softdpa::debug
