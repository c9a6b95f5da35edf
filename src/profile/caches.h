// Which cache would serve an access. How a card replaces lines is not published. Here each cache is
// fully associative and drops its oldest line, so a line is in it if fewer lines than it holds have
// come in since: one stamp for each line of memory is all that need be kept.
//
// A slice runs alone here, while on a card other threads would fill the shared caches meanwhile. So
// a line that only one thread uses ages within a slice as if each of them filled as many as that
// one.
#pragma once

#include <atomic>
#include <memory>

#include "engine/observer.h"
#include "profile/costs.h"

namespace softdpa::profile {

/// `outer` is the cache of the CPU whose memory the windows reach.
enum class Level : u8 { l2, l3, outer, count };

/// The lines that have come into each of a DPA's shared caches. They wrap.
using Fills = Each<Level, std::atomic<u32>>;

/// The stamps of 2 GiB of memory. Threads race for them, which only blurs the estimate.
class LineTable : Pinned {
 public:
  struct Line {
    std::array<std::atomic<u32>, 2> filled;  ///< For L2 and L3, or else the first for `outer`.
    std::atomic<u32> user;  ///< Twice the last one's ID, and 1 if it is shared. 0 if never used.
  };

  ~LineTable();
  Line& at(u64 line);

 private:
  static constexpr u64 page_lines = 4096;
  using Page = std::array<Line, page_lines>;

  static Page* add_page(std::atomic<Page*>& slot);

  std::array<std::atomic<Page*>, 2 * GiB / line_bytes / page_lines> pages_{};
};

/// What one DPA process can reach.
struct Memories {
  Fills& fills;
  bool is_on_arm;  ///< Its windows are onto the Arm's memory, not the host's.
  LineTable own{};
  LineTable windows{};
};

/// One thread's L1, and its view of the rest.
class ThreadCaches : Pinned {
 public:
  /// The lines that L1 serves are kept quiet in `observer`.
  ThreadCaches(Memories& memories, engine::Observer& observer, u32 id)
      : memories_(memories), observer_(observer), id_(id) {}

  /// `company` is how many threads fill the caches. Those from `first_id` on are contemporaries.
  void begin_slice(double company, u32 first_id);
  void end_slice();

  /// Each gives nothing if L1 serves it.
  std::optional<Event> access(u64 address, engine::Access access);
  std::optional<Event> access_window(u64 pointer, engine::Access access);
  void fence_windows(bool writes_back, bool invalidates);

 private:
  struct State {
    bool is_window = false;
    bool is_dirty = false;
    bool came_from_memory = false;  ///< So a store to it will have to go back there.
  };

  /// Null if it is not in L1.
  State* find(u64 line);
  State& bring_in(u64 line);
  void drop(size_t index);
  /// Notes our use of the line. Nothing if it is the first ever, or else whether it is ours alone.
  std::optional<bool> use(LineTable::Line& line) const;
  /// Fills the cache with the line unless it is there.
  bool holds(Level level, u32 capacity, std::atomic<u32>& filled, std::optional<bool> is_private);
  Event fetch(u64 line);

  Memories& memories_;
  engine::Observer& observer_;
  const u32 id_;
  std::array<u64, l1_lines> lines_{};
  std::array<u8, 256> residents_{};  ///< How many lines have each hash, so a miss needs no search.
  std::array<State, l1_lines> states_{};
  u32 oldest_ = 0;
  u64 company_ = 1;
  u32 first_id_ = 0;
  Each<Level, u32> fills_before_{};  ///< As the slice began.
  Each<Level, u32> own_fills_{};     ///< Since.
};

}  // namespace softdpa::profile
