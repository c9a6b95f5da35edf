#include "profile/caches.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace softdpa::profile {
namespace {

using engine::Access;
constexpr auto relaxed = std::memory_order_relaxed;

/// A slice on another host thread may have stamped a line this far ahead of our count.
constexpr i32 most_fills_in_a_slice = 1 << 20;

/// Windows lie far apart, at the same offsets.
u64 folded(u64 window_line) {
  return window_line + (window_line >> 38) * 0x9e3779;
}

u8 hash_of(u64 line) {
  return line * 0x9e3779b97f4a7c15 >> 56;
}

}  // namespace

LineTable::~LineTable() {
  for (const std::atomic<Page*>& page : pages_) delete page.load();
}

LineTable::Line& LineTable::at(u64 line) {
  std::atomic<Page*>& slot = pages_[line / page_lines % pages_.size()];
  Page* page = slot.load(std::memory_order_acquire);
  if (page == nullptr) [[unlikely]]
    page = add_page(slot);
  return (*page)[line % page_lines];
}

[[gnu::noinline]] LineTable::Page* LineTable::add_page(std::atomic<Page*>& slot) {
  auto fresh = std::make_unique<Page>();
  Page* rivals = nullptr;
  return slot.compare_exchange_strong(rivals, fresh.get()) ? fresh.release() : rivals;
}

void ThreadCaches::begin_slice(double company, u32 first_id) {
  company_ = std::lround(company);
  first_id_ = first_id;
  for (size_t level = 0; level < fills_before_.size(); ++level)
    fills_before_[level] = memories_.fills[level].load(relaxed);
}

void ThreadCaches::end_slice() {
  for (size_t level = 0; level < own_fills_.size(); ++level) {
    if (own_fills_[level] != 0)
      memories_.fills[level].fetch_add(std::exchange(own_fills_[level], 0), relaxed);
  }
}

std::optional<Event> ThreadCaches::access(u64 address, Access access) {
  const bool writes = access == Access::write;
  std::optional<Event> event;
  State* state = find(address / line_bytes);
  if (state == nullptr) {
    state = &bring_in(address / line_bytes);
    event = fetch(address / line_bytes);
    state->came_from_memory = event == Event::dpa_read;
    // A store does not wait for its line.
    if (writes && event != Event::l2_hit) event = Event::dpa_write;
  } else if (writes && !state->is_dirty && state->came_from_memory) {
    event = Event::dpa_write;
  }
  state->is_dirty |= writes;
  observer_.quiet[static_cast<size_t>(Access::read)].insert(address);
  if (state->is_dirty) observer_.quiet[static_cast<size_t>(Access::write)].insert(address);
  return event;
}

std::optional<Event> ThreadCaches::access_window(u64 pointer, Access access) {
  const bool is_arm = memories_.is_on_arm;
  std::optional<Event> event;
  State* state = find(pointer / line_bytes);
  if (state == nullptr) {
    state = &bring_in(pointer / line_bytes);
    state->is_window = true;
    LineTable::Line& line = memories_.windows.at(folded(pointer / line_bytes));
    if (holds(Level::outer, is_arm ? arm_cache_lines : host_cache_lines, line.filled[0],
              use(line))) {
      event = is_arm ? Event::arm_cache_hit : Event::host_cache_hit;
    } else {
      event = is_arm ? Event::arm_read : Event::host_read;
    }
  }
  if (access == Access::write && !std::exchange(state->is_dirty, true))
    event = is_arm ? Event::arm_write : Event::host_write;
  return event;
}

void ThreadCaches::fence_windows(bool writes_back, bool invalidates) {
  for (size_t index = 0; index < l1_lines; ++index) {
    State& state = states_[index];
    if (!state.is_window) continue;
    if (writes_back) state.is_dirty = false;
    if (invalidates && !state.is_dirty) drop(index);
  }
}

ThreadCaches::State* ThreadCaches::find(u64 line) {
  if (residents_[hash_of(line)] == 0) return nullptr;
  for (size_t index = 0; index < l1_lines; ++index) {
    if (lines_[index] == line) return &states_[index];
  }
  return nullptr;
}

ThreadCaches::State& ThreadCaches::bring_in(u64 line) {
  const u32 index = oldest_++ % l1_lines;
  drop(index);
  ++residents_[hash_of(line)];
  lines_[index] = line;
  return states_[index] = {};
}

void ThreadCaches::drop(size_t index) {
  const u64 line = std::exchange(lines_[index], 0);
  if (line == 0) return;
  for (engine::LineFilter& filter : observer_.quiet) filter.erase(line * line_bytes);
  --residents_[hash_of(line)];
}

std::optional<bool> ThreadCaches::use(LineTable::Line& line) const {
  const u32 last = line.user.load(relaxed);
  const bool is_shared = last / 2 == id_ ? last % 2 != 0 : last / 2 >= first_id_;
  const u32 now = 2 * id_ + (is_shared ? 1 : 0);
  if (now != last) line.user.store(now, relaxed);
  return last == 0 ? std::nullopt : std::optional(!is_shared);
}

bool ThreadCaches::holds(Level level, u32 capacity, std::atomic<u32>& filled,
                         std::optional<bool> is_private) {
  const u32 now = fills_before_[level] + own_fills_[level];
  if (is_private) {
    i64 age = static_cast<i32>(now - filled.load(relaxed));
    if (*is_private && age > 0 && age <= own_fills_[level]) age *= static_cast<i64>(company_);
    if (age <= capacity && age > -most_fills_in_a_slice) return true;
  }
  filled.store(now, relaxed);
  ++own_fills_[level];
  return false;
}

Event ThreadCaches::fetch(u64 line) {
  LineTable::Line& stamps = memories_.own.at(line);
  const std::optional<bool> is_private = use(stamps);
  if (holds(Level::l2, l2_lines, stamps.filled[0], is_private)) return Event::l2_hit;
  return holds(Level::l3, l3_lines, stamps.filled[1], is_private) ? Event::l3_hit : Event::dpa_read;
}

}  // namespace softdpa::profile
