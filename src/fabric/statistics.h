#pragma once

#include "fabric/results.h"

namespace softdpa::fabric {

/// By nearest rank. 0 if there are no values.
template <class T>
T percentile(const std::vector<T>& sorted, u32 percent) {
  return sorted.empty() ? T{} : sorted[(sorted.size() * percent + 99) / 100 - 1];
}

/// Fills in the fairness and the slowdowns, from the flows.
void add_flow_statistics(Results& results);

}  // namespace softdpa::fabric
