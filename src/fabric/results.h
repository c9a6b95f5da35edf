// What a simulation measured. Goodput counts payload that the receiver accepted in order.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fabric/units.h"

namespace softdpa::fabric {

struct FlowResult {
  u32 source = 0;
  u32 destination = 0;
  std::optional<u64> size;
  Picoseconds start = 0;
  const char* state = "waiting";  ///< Or running, completed, stopped or failed.
  u64 delivered = 0;
  u64 retransmissions = 0;
  bool measured = false;  ///< It ran after the warm-up.
  double goodput_gbps = 0;
  Picoseconds completion = 0;  ///< From its start to its last acknowledgement. 0 if it has none.
  Picoseconds ideal = 0;       ///< The same if it were alone, at line rate.

  double slowdown() const { return static_cast<double>(completion) / static_cast<double>(ideal); }
};

/// Of a link that queued, dropped or was paused.
struct LinkResult {
  u32 from = 0;
  u32 to = 0;
  u32 queue_p50 = 0;
  u32 queue_p90 = 0;
  u32 queue_p99 = 0;
  u32 queue_max = 0;
  double throughput_gbps = 0;  ///< On the wire.
  u64 marks = 0;
  u64 drops = 0;
  u64 pauses = 0;
  u32 id = 0;  ///< Among the topology's links.
};

/// The slowdowns of completed flows of similar size.
struct SlowdownBin {
  u64 size = 0;  ///< Of the largest.
  u64 flows = 0;
  double p50 = 0;
  double p99 = 0;
};

/// A value for each of Results::times; NaN where there is none.
struct Series {
  std::string quantity;
  std::string subject;  ///< A flow or a link. Empty for the whole fabric.
  std::vector<double> values;
};

struct HandlerCost {
  u64 events = 0;
  u64 instructions = 0;
  u32 most = 0;
};

struct NamedValue {
  std::string name;
  std::string text;
  u64 value = 0;
};

struct HistogramResult {
  std::string text;
  std::vector<u32> edges;
  std::vector<u64> counts;
};

/// Counts are sums over the hosts.
struct ProgramResult {
  std::string description;
  std::vector<NamedValue> parameters;
  std::vector<NamedValue> counters;
  std::map<u32, HistogramResult> histograms;
  std::vector<std::pair<const char*, HandlerCost>> costs;  ///< By the type of event.
};

struct Results {
  std::string algorithm;
  u64 seed = 0;
  Picoseconds duration = 0;
  std::vector<FlowResult> flows;
  std::vector<LinkResult> links;  ///< The longest queue first.
  std::vector<SlowdownBin> slowdowns;
  std::optional<SlowdownBin> overall_slowdown;
  double total_goodput_gbps = 0;
  std::optional<double> jain_index;
  std::optional<double> mean_rtt_us;
  u32 queue_p99 = 0;
  u32 queue_max = 0;
  u64 marks = 0;
  u64 cnps = 0;
  u64 drops = 0;
  u64 pause_frames = 0;
  u64 naks = 0;
  u64 timeouts = 0;
  u64 retransmissions = 0;
  u64 packet_hops = 0;
  double wall_seconds = 0;  ///< The only thing that a seed does not fix.
  std::vector<Picoseconds> times;
  std::vector<Series> series;
  ProgramResult program;
};

}  // namespace softdpa::fabric
