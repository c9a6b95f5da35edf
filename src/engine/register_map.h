#pragma once

#include <vector>

#include "engine/flow_graph.h"

namespace softdpa::engine {

/// For each host register that is given to the guest, the guest register that it holds. The others
/// stay in the hart.
using RegisterMap = std::vector<u8>;

/// A map for each region. Region 0's also holds at calls, returns and indirect jumps, so the others
/// differ from it only where that pays for the exchange.
std::vector<RegisterMap> choose_register_maps(const FlowGraph& graph, size_t host_registers);

}  // namespace softdpa::engine
