#include "profile.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

namespace softdpa::profile {
namespace {

template <class Array>
void add_each(Array& sums, const Array& more) {
  std::ranges::transform(sums, more, sums.begin(), std::plus<>());
}

void add_up(Node& node) {
  node.self = {};
  for (const auto& [line, figures] : node.lines) node.self += figures;
  node.total = node.self;
  for (auto& [place, callee] : node.callees) {
    add_up(callee);
    node.total += callee.total;
  }
}

/// The time that threads queued for a unit goes to the lines that kept it busy.
void share_out_queueing(Node& node, const Entry& entry) {
  for (auto& [line, figures] : node.lines) {
    for (size_t unit = 0; unit < figures.busy.size(); ++unit) {
      if (figures.busy[unit] == 0) continue;
      figures.ticks[cause_of_queueing[unit]] +=
          entry.queued[unit] * figures.busy[unit] / entry.root.total.busy[unit];
    }
  }
  for (auto& [place, callee] : node.callees) share_out_queueing(callee, entry);
}

class Flattening {
 public:
  void add_callees(const Node& caller) {
    for (const auto& [place, node] : caller.callees) {
      FunctionRow& row = functions[place.function];
      row.function = place.function;
      row.calls += node.calls + node.recursive_calls;
      row.self += node.self;
      for (const auto& [line, figures] : node.lines) {
        LineRow& line_row = lines[{place.function, line}];
        line_row.place = {place.function, line};
        line_row.self += figures;
      }
      // A function that is inlined into itself is in its own total already.
      const bool is_outermost = under_way_.insert(place.function).second;
      if (is_outermost) row.total += node.total;
      add_callees(node);
      if (is_outermost) under_way_.erase(place.function);
    }
  }

  std::map<Function, FunctionRow> functions;
  std::map<Place, LineRow> lines;

 private:
  std::set<Function> under_way_;
};

template <class Key, class Row>
std::vector<Row> ranked(const std::map<Key, Row>& rows, Measure measure) {
  std::vector<Row> list;
  list.reserve(rows.size());
  for (const auto& [key, row] : rows) list.push_back(row);
  std::ranges::stable_sort(list, std::greater<>(),
                           [&](const Row& row) { return measure_of(row.self, measure); });
  return list;
}

}  // namespace

Figures& Figures::operator+=(const Figures& other) {
  instructions += other.instructions;
  library_calls += other.library_calls;
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
  window_bytes_read += other.window_bytes_read;
  window_bytes_written += other.window_bytes_written;
  stack_bytes = std::max(stack_bytes, other.stack_bytes);
  add_each(events, other.events);
  add_each(ticks, other.ticks);
  add_each(busy, other.busy);
  return *this;
}

u64 Figures::cycles() const {
  return std::llround(std::accumulate(ticks.begin(), ticks.end(), 0.0) / ticks_per_cycle);
}

u64 Figures::cycles(Cause cause) const {
  return std::llround(ticks[cause] / ticks_per_cycle);
}

u64 Figures::l1_misses() const {
  return std::accumulate(events.begin() + static_cast<size_t>(Event::l2_hit), events.end(), u64{0});
}

Cause Figures::main_cause() const {
  return static_cast<Cause>(std::ranges::max_element(ticks) - ticks.begin());
}

u64 measure_of(const Figures& figures, Measure measure) {
  return measure == Measure::cycles ? figures.cycles() : figures.instructions;
}

Profile summarise(std::vector<Entry> entries, Measure measure) {
  Profile profile{measure, std::move(entries)};
  Flattening flat;
  for (Entry& entry : profile.entries) {
    add_up(entry.root);
    share_out_queueing(entry.root, entry);
    add_up(entry.root);
    profile.total += entry.root.total;
    flat.add_callees(entry.root);
  }
  std::ranges::stable_sort(profile.entries, std::greater<>(), [&](const Entry& entry) {
    return measure_of(entry.root.total, measure);
  });
  profile.functions = ranked(flat.functions, measure);
  profile.lines = ranked(flat.lines, measure);
  return profile;
}

const CauseWords& words_for(Cause cause) {
  static constexpr Each<Cause, CauseWords> words{{{
      {"computing", "computing",
       "one thread is slow at this; execute fewer instructions, or spread them over more threads",
       "#f2c14e"},
      {"l1", "loads and stores in L1",
       "even these take about four times an addition; keep values in registers, and move 8 bytes "
       "at a time",
       "#f2a65a"},
      {"l2", "waiting for L2", "a thread's L1 holds 1 KiB; use each 64-byte line while it is there",
       "#a3d39c"},
      {"l3", "waiting for L3", "keep the working set of all threads within L2's 1.5 MiB",
       "#7fc8a9"},
      {"dpa_memory", "waiting for DPA memory",
       "it is slow beyond the caches' 3 MiB; touch fewer lines, or hide the waits with more "
       "threads",
       "#f28b82"},
      {"arm_memory", "waiting for Arm memory",
       "windows bypass L2 and L3; keep what is used again in DPA memory", "#d7aefb"},
      {"host_memory", "waiting for host memory",
       "each line crosses PCIe; keep what is used again in DPA memory", "#f6a5d0"},
      {"shared_core", "threads sharing a core",
       "a core is full at 6 to 9 busy threads; pin them to EUs of different cores", "#9ec9f5"},
      {"shared_caches", "threads sharing L2 and L3",
       "more threads will not help; miss L1 less often", "#8fdde7"},
      {"shared_dpa_memory", "the bandwidth of DPA memory",
       "more threads will not help; move fewer lines, or keep some in host or Arm memory",
       "#c9b79c"},
      {"shared_windows", "the bandwidth of the windows",
       "more threads will not help; move fewer lines, or keep some in DPA memory", "#b8b8e0"},
  }}};
  return words[cause];
}

}  // namespace softdpa::profile
