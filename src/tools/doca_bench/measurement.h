#pragma once

#include <string>
#include <vector>

#include "pipeline.h"

namespace softdpa::doca_bench {

struct Measurement {
  std::string device;
  std::vector<Figures> threads;
  Figures total;  ///< Its duration is that of the slowest thread.
};

/// Runs the workload on its threads. Fails if a job does, or if data was damaged.
Measurement measure(const Workload& workload, const Channel& companion);

}  // namespace softdpa::doca_bench
