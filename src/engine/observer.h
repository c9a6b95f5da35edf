// What a tool sees of a thread. The interpreter does nothing for it at each instruction: it reports
// each straight run of code as that ends, and only those accesses that the observer has not waved
// through.
#pragma once

#include <array>
#include <optional>

#include "engine/memory.h"

namespace softdpa::engine {

/// How a straight run of code ended.
enum class Exit : u8 {
  none,    ///< It was only cut short, and goes on where it ended.
  branch,  ///< A conditional one that was taken.
  jump,    ///< One that leaves no return address: within a function, or a tail call.
  call,
  ret,
};

/// Instructions that were executed one after the other, each once. There is at least one.
struct Run {
  u64 start;
  u64 end;   ///< Just after the last.
  u64 next;  ///< Where the thread goes on: `end`, the target of a jump, or exit_address.
  Exit exit;
};

/// A set of 64-byte lines that may forget any of them.
class LineFilter {
 public:
  static constexpr u64 line_size = 64;

  bool contains(u64 address) const { return lines_[index(address)] == address / line_size; }
  void insert(u64 address) { lines_[index(address)] = address / line_size; }
  void erase(u64 address) {
    if (contains(address)) lines_[index(address)] = 0;
  }

 private:
  static size_t index(u64 address) { return (address / line_size) * 0x9e3779b97f4a7c15 >> 57; }

  std::array<u64, 128> lines_{};
};

class Observer {
 public:
  /// Every instruction that completes is in exactly one run. The registers are up to date.
  virtual void ran(const Run& run) = 0;
  /// An access is about to be made. It is told before its run. An atomic counts as a write.
  virtual void accessed(u64 /*pc*/, u64 /*address*/, Access /*access*/) {}
  /// What the thread's cycle counter reads, if that is not to follow the clock. All instructions
  /// before the one that reads it have been told.
  virtual std::optional<u64> cycles() { return std::nullopt; }

  /// Calls accessed(), unless the line is quiet.
  [[gnu::always_inline]] void note_access(u64 pc, u64 address, Access access) {
    if (!quiet[static_cast<size_t>(access)].contains(address)) accessed(pc, address, access);
  }

  /// By Access: the lines that the observer does not care to hear of.
  std::array<LineFilter, 2> quiet;
  /// The least value that was computed into sp since the observer last set this.
  u64 lowest_sp = ~u64{0};

 protected:
  ~Observer() = default;
};

}  // namespace softdpa::engine
