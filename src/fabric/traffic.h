#pragma once

#include <vector>

#include "fabric/topology.h"

namespace softdpa::fabric {

inline constexpr u64 max_flows = 1 << 23;
inline constexpr u64 max_flow_bytes = 1024 * GiB;

/// What one queue pair is to send.
struct FlowPlan {
  static constexpr u64 endless = ~u64{0};

  u32 source = 0;
  u32 destination = 0;
  u64 bytes = endless;
  Picoseconds start = 0;
  Picoseconds stop = end_of_time;  ///< It sends nothing after this.
  /// In a collective, a flow starts with `chunk` bytes. It gets as many again to send whenever the
  /// flow that `feeds` it has delivered a chunk.
  u64 chunk = 0;
  u32 feeds = 0;
  bool negotiates = true;  ///< It chooses an algorithm slot when it connects, as rdma_cm does.
};

/// The flows of a scenario's `traffic`. `duration` is 0 if the scenario gives none.
std::vector<FlowPlan> read_traffic(const Value& section, const Topology& topology, u64 seed,
                                   Picoseconds duration);

}  // namespace softdpa::fabric
