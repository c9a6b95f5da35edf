// Samples a simulation at even intervals. When a run of unknown length has filled its tables, every
// other sample goes and the interval doubles, so memory is bounded and nothing is on a packet's
// path.
#pragma once

#include "fabric/hosts.h"

namespace softdpa::fabric {

class Recorder {
 public:
  Recorder(const Scenario& scenario, Network& network, const Hosts& hosts);

  /// When it next wants to look. The first time is 0.
  Tick next_look() const;
  void look(Tick now);

  /// All but what concerns the program. `end` is no later than the last look.
  Results results(Picoseconds end) const;

 private:
  struct FlowSample {
    u64 delivered = 0;
    u32 rate = 0;  ///< 0 while it is not running.
    Tick rtt = 0;
  };

  struct Sample {
    NetworkCounts network;
    HostCounts hosts;
    std::vector<FlowSample> flows;
  };

  void end_warmup();
  FlowResult flow_result(u32 id, Picoseconds end) const;
  void add_links(Results& results) const;
  void add_series(Results& results) const;

  const Scenario& scenario_;
  Network& network_;
  const Hosts& hosts_;
  const Tick warmup_;
  Tick interval_;
  std::vector<u32> followed_;  ///< The flows that get series.
  std::vector<Sample> samples_;
  std::vector<std::vector<u32>> queues_;  ///< By link. Empty for one that has never queued.
  bool warm_ = false;
  std::vector<u64> early_deliveries_;  ///< By flow, in the warm-up.
  std::vector<u64> early_bytes_;       ///< By link.
};

}  // namespace softdpa::fabric
