#include "fabric/statistics.h"

#include <algorithm>
#include <span>

namespace softdpa::fabric {
namespace {

constexpr size_t max_bins = 20;

SlowdownBin bin_of(std::span<const FlowResult* const> by_size) {
  std::vector<double> slowdowns;
  for (const FlowResult* flow : by_size) slowdowns.push_back(flow->slowdown());
  std::ranges::sort(slowdowns);
  return {*by_size.back()->size, by_size.size(), percentile(slowdowns, 50),
          percentile(slowdowns, 99)};
}

}  // namespace

void add_flow_statistics(Results& results) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  std::vector<const FlowResult*> completed;
  for (const FlowResult& flow : results.flows) {
    if (!flow.measured) continue;
    ++count;
    sum += flow.goodput_gbps;
    squares += flow.goodput_gbps * flow.goodput_gbps;
    if (flow.completion != 0) completed.push_back(&flow);
  }
  if (squares > 0) results.jain_index = sum * sum / (count * squares);
  if (completed.empty()) return;

  // Bins hold equal numbers of flows, except that one size is never split.
  const auto size_of = [](const FlowResult* flow) { return *flow->size; };
  std::ranges::stable_sort(completed, {}, size_of);
  results.overall_slowdown = bin_of(completed);
  const size_t share = (completed.size() + max_bins - 1) / max_bins;
  for (std::span rest(completed); !rest.empty();) {
    const u64 largest = size_of(rest[std::min(share, rest.size()) - 1]);
    const size_t taken = std::ranges::upper_bound(rest, largest, {}, size_of) - rest.begin();
    results.slowdowns.push_back(bin_of(rest.first(taken)));
    rest = rest.subspan(taken);
  }
}

}  // namespace softdpa::fabric
