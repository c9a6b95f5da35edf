// The text files of the HPCC simulator (github.com/alibaba-edu/High-Precision-Congestion-Control).
//
// A topology or flow file begins by counting its rows. What follows them is ignored, as HPCC does:
// the files that come with it end in spare rows and a description.
#pragma once

#include "fabric/traffic.h"

namespace softdpa::fabric {

Topology read_hpcc_topology(const std::filesystem::path& file);

/// Each flow with the place of its row. Times count from the first start, since HPCC's files
/// customarily begin at 2 s.
std::vector<std::pair<FlowPlan, Value>> read_hpcc_flows(const std::filesystem::path& file,
                                                        const Topology& topology);

/// A distribution of sizes, as a list of [size, cumulative percentage].
Value read_hpcc_distribution(const std::filesystem::path& file);

}  // namespace softdpa::fabric
