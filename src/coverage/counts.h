// How often each instruction of one program has run, in a mapped file that also holds the program.
//
// The interpreter reports straight runs of code. For every other byte the file counts the runs that
// began there and those that ended there, and a reader adds them up.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/mapped_file.h"
#include "isa/elf.h"

namespace softdpa::coverage {

struct Edges {
  std::atomic<u64> starts;
  std::atomic<u64> ends;
};

inline size_t slot_of(u64 address) {
  return (address - isa::link_address) / 2;
}

/// Safe from any thread.
class CountWriter : Pinned {
 public:
  /// `path` is an empty file. All that can run is below `code_end`.
  CountWriter(const std::filesystem::path& path, const isa::DeviceElf& elf, u64 code_end);

  /// In this order, so that a process that is killed between the two claims no code that never ran.
  void count(u64 start, u64 end) const {
    edges_[slot_of(end) - 1].ends.fetch_add(1, std::memory_order_relaxed);
    edges_[slot_of(start)].starts.fetch_add(1, std::memory_order_relaxed);
  }

 private:
  MappedFile file_;
  Edges* edges_;
};

struct Counts {
  std::string elf;
  std::vector<u64> executions;  ///< By slot_of().
};

/// Nothing unless its writer, of this version, had set it up.
std::optional<Counts> read_counts(const std::filesystem::path& path);

}  // namespace softdpa::coverage
