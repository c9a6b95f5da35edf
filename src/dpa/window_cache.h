// Windows are not coherent on a card, and not here: an activation reaches them through a cache the
// size of an EU's. A load that hits gives what was fetched, however old. A store stays in its line
// until a writeback, or until the line is evicted; then only the bytes that were stored go out.
#pragma once

#include <array>

#include "base/random.h"
#include "dpa/window_table.h"

namespace softdpa::dpa {

class Activation;

class WindowCache : Pinned {
 public:
  explicit WindowCache(const Activation& owner) : owner_(owner) {}

  /// Carries out a fence, or an access through a window, but leaves the pc. May throw a
  /// DeviceError.
  void execute(const isa::Instruction& instruction, engine::Hart& hart);
  /// At the activation's end: raises window-writeback if stores are about to be lost.
  void report_dirty() const;

 private:
  static constexpr u64 line_size = 64;

  struct Line {
    u64 pointer = 0;
    Window window;
    u64 valid = 0;  ///< These two have a bit for each byte.
    u64 dirty = 0;
    u64 store_pc = 0;
    u64 last_use = 0;
    u32 hits = 0;  ///< Since it was fetched.
    bool seen_stale = false;
    std::array<u8, line_size> bytes{};
  };
  using LineBytes = std::array<u8, line_size>;

  void fence(i32 bits);
  /// Moves `value` to or from the lines, with the checks of an access.
  void transfer(u64 pointer, std::span<u8> value, engine::Access access, u64 pc);
  /// On a card any line may go at any time, since the EU's other accesses share the cache.
  void evict(Random& random);
  Window window_for(u64 pointer, u64 size, engine::Access access) const;
  Line& line_for(u64 pointer, const Window& window);
  LineBytes fetch(const Line& line) const;
  void fill(Line& line) const;
  void write_back(Line& line) const;
  void watch_for_staleness(Line& line, u64 wanted) const;
  [[noreturn]] void refuse(const char* action, const Window& window, nic::Refusal refusal) const;

  const Activation& owner_;
  std::array<Line, KiB / line_size> lines_;
  u64 uses_ = 0;
};

}  // namespace softdpa::dpa
