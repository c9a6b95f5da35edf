// Everything about a simulation but the algorithm. docs/simulator.md gives the stored form.
#pragma once

#include <optional>

#include "fabric/traffic.h"
#include "pcc/probe.h"

namespace softdpa::fabric {

struct SwitchOptions {
  u32 buffer = 0;    ///< Shared by a switch's ports.
  double alpha = 0;  ///< A port may hold this many times what is free of it.
  bool pfc = false;
  u32 pfc_threshold = 0;        ///< A fixed limit besides that.
  std::optional<u32> headroom;  ///< For each port. By default, as much as its link needs.
  bool ecn = false;
  std::optional<u32> ecn_min;  ///< By default, these grow with the port's speed.
  std::optional<u32> ecn_max;
  double ecn_probability = 0;
};

struct NicOptions {
  u8 log_mtu = 0;
  u32 window = 0;  ///< Packets that a flow may have unacknowledged.
  Picoseconds timeout = 0;
  Picoseconds cnp_interval = 0;
  Picoseconds event_interval = 0;  ///< Between a flow's TX events.
  Picoseconds event_latency = 0;   ///< From an event until its result applies.
  Picoseconds clock_start = 0;
  std::optional<pcc::ProbeFormat> probe;
  std::optional<Value> slot;
  std::optional<bool> shared_program;  ///< By default, if it has no global variables.
};

struct Scenario {
  static constexpr u64 version = 1;

  u64 seed = 0;
  Picoseconds duration = 0;  ///< 0 to run until all flows have ended.
  Picoseconds warmup = 0;    ///< Goodput and queues are measured after this.
  Topology topology;
  std::vector<FlowPlan> flows;
  SwitchOptions switches;
  NicOptions nic;
  std::vector<Value> parameters;  ///< Of the algorithm, by name or number.
};

/// Refuses what is no scenario, or one of a later version.
void check_version(const Value& document);

/// Fails with invalid_value, naming the place and the cause of the first mistake.
Scenario read_scenario(const Value& document);

}  // namespace softdpa::fabric
