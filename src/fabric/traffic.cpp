#include "fabric/traffic.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "fabric/hpcc_files.h"
#include "fabric/routes.h"
#include "fabric/size_distribution.h"

namespace softdpa::fabric {
namespace {

/// Adds the flows of one item of `traffic`.
class Pattern {
 public:
  Pattern(const Value& item, const Topology& topology, Routes& routes, Random random,
          std::vector<FlowPlan>& flows)
      : item_(item), topology_(topology), routes_(routes), random_(random), flows_(flows) {}

  void generate(Picoseconds duration) {
    switch (item_.need("kind").choice({"flow", "incast", "staggered", "permutation", "all-to-all",
                                       "ring-all-reduce", "poisson", "hpcc"})) {
      case 0:
        return single();
      case 1:
        allow({"senders", "from", "to", "size"});
        return converge(0);
      case 2:
        allow({"senders", "from", "to", "size", "interval"});
        return converge(item_.get("interval", "2ms").time());
      case 3:
        return permutation();
      case 4:
        return all_to_all();
      case 5:
        return ring_all_reduce();
      case 6:
        return poisson(duration);
      default:
        return from_hpcc_file();
    }
  }

 private:
  void allow(std::vector<std::string_view> keys) {
    keys.insert(keys.end(), {"kind", "start", "lifetime", "jitter", "ece"});
    item_.allow(keys);
    start_ = item_.get("start", "0").time();
    jitter_ = item_.get("jitter", "0").time();
    negotiates_ = item_.get("ece", "on").flag();
    if (const Value* lifetime = item_.find("lifetime")) lifetime_ = lifetime->time(nanosecond);
  }

  u64 size_or(u64 fallback) const {
    const Value* size = item_.find("size");
    return size != nullptr ? size->bytes(1, max_flow_bytes) : fallback;
  }

  /// Names, and ranges such as 4-7.
  std::vector<u32> host_list(const Value& list) const {
    std::vector<u32> hosts;
    for (const Value& name : list.each()) {
      const auto ends = split(name.word(), "-");
      if (topology_.by_name.contains(name.word()) || ends.size() != 2) {
        hosts.push_back(topology_.host(name));
        continue;
      }
      const auto host_at = [&](std::string_view end) {
        const u32 node = topology_.host(Value::scalar(name.name, std::string(end), name.where));
        return std::ranges::lower_bound(topology_.hosts, node);
      };
      if (host_at(ends[0]) > host_at(ends[1])) name.refuse("the range runs backwards");
      hosts.insert(hosts.end(), host_at(ends[0]), host_at(ends[1]) + 1);
    }
    if (hosts.empty()) list.refuse("the list is empty");
    return hosts;
  }

  std::vector<u32> members() const {
    const Value* list = item_.find("hosts");
    if (list == nullptr) return topology_.hosts;
    std::vector<u32> hosts = host_list(*list);
    if (hosts.size() < 2 || std::set(hosts.begin(), hosts.end()).size() != hosts.size()) {
      list->refuse("expected two or more hosts, each named once");
    }
    return hosts;
  }

  void add(FlowPlan flow, const Value& origin) {
    const auto name = [&](u32 node) { return printable(topology_.nodes[node].name); };
    if (flow.source == flow.destination) {
      origin.refuse("host {} would send to itself", name(flow.source));
    }
    if (!routes_.connected(flow.source, flow.destination)) {
      origin.refuse("no path leads from host {} to host {}", name(flow.source),
                    name(flow.destination));
    }
    if (flows_.size() == max_flows) origin.refuse("there are more than {} flows", max_flows);
    flow.start = std::min(flow.start + start_ + random_.below(jitter_), end_of_time);
    flow.stop = std::min(flow.start + lifetime_, end_of_time);
    flow.negotiates = negotiates_;
    flows_.push_back(flow);
  }
  void add(const FlowPlan& flow) { add(flow, item_); }

  void single() {
    allow({"from", "to", "size"});
    add({topology_.host(item_.need("from")), topology_.host(item_.need("to")),
         size_or(FlowPlan::endless)});
  }

  /// Senders take their turns at the hosts of `from` and of `to`.
  void converge(Picoseconds interval) {
    const Value* to = item_.find("to");
    const Value* from = item_.find("from");
    const std::vector<u32> receivers = to ? host_list(*to) : std::vector{topology_.hosts.back()};
    std::vector<u32> sources = from ? host_list(*from) : topology_.hosts;
    if (from == nullptr) {
      const std::set taken(receivers.begin(), receivers.end());
      std::erase_if(sources, [&](u32 host) { return taken.contains(host); });
      if (sources.empty()) to->refuse("no host is left to send");
    }
    const u64 senders = item_.get("senders", std::to_string(sources.size())).count(1, max_flows);
    const u64 bytes = size_or(FlowPlan::endless);
    Picoseconds start = 0;
    for (u64 i = 0; i < senders; ++i, start = std::min(start + interval, end_of_time)) {
      add({sources[i % sources.size()], receivers[i % receivers.size()], bytes, start});
    }
  }

  /// Sattolo's shuffle makes one cycle, so nobody is left with itself.
  void permutation() {
    allow({"hosts", "size"});
    const std::vector<u32> hosts = members();
    std::vector<u32> peers = hosts;
    for (size_t i = peers.size() - 1; i > 0; --i) std::swap(peers[i], peers[random_.below(i)]);
    const u64 bytes = size_or(FlowPlan::endless);
    for (size_t i = 0; i < hosts.size(); ++i) add({hosts[i], peers[i], bytes});
  }

  void all_to_all() {
    allow({"hosts", "size"});
    const std::vector<u32> hosts = members();
    const u64 bytes = size_or(MiB);
    for (size_t i = 0; i < hosts.size(); ++i) {
      for (size_t j = 1; j < hosts.size(); ++j) {
        add({hosts[i], hosts[(i + j) % hosts.size()], bytes});
      }
    }
  }

  /// n - 1 steps to reduce and n - 1 to gather, each moving an nth of the buffer to the next host.
  void ring_all_reduce() {
    allow({"hosts", "size"});
    const std::vector<u32> hosts = members();
    const u32 n = hosts.size();
    const u64 chunk = (size_or(16 * MiB) + n - 1) / n;
    const u32 first = flows_.size();
    for (u32 i = 0; i < n; ++i) {
      add({.source = hosts[i],
           .destination = hosts[(i + 1) % n],
           .bytes = chunk * 2 * (n - 1),
           .chunk = chunk,
           .feeds = first + (i + 1) % n});
    }
  }

  void poisson(Picoseconds duration) {
    allow({"hosts", "size", "load", "flows"});
    const std::vector<u32> hosts = members();
    const SizeDistribution sizes(item_.get("size", "websearch"));
    const double load = item_.need("load").fraction();
    if (load == 0) item_.need("load").refuse("it must be above 0");
    const Value* count = item_.find("flows");
    if (count == nullptr && duration == 0) {
      item_.refuse("arrivals need an end: give the scenario a duration, or this item `flows`");
    }
    const std::set taking_part(hosts.begin(), hosts.end());
    double capacity = 0;
    for (const Topology::Link& link : topology_.links) {
      if (taking_part.contains(link.from)) capacity += static_cast<double>(link.rate);
    }
    if (capacity == 0) item_.refuse("none of its hosts has a link");
    const double mean_gap = sizes.mean() * 8 * second / (load * capacity);
    const auto end = static_cast<double>(count != nullptr ? end_of_time : duration);
    double time = 0;
    for (u64 left = count != nullptr ? count->count(1, max_flows) : ~u64{0}; left > 0; --left) {
      time -= mean_gap * std::log1p(-random_.fraction());
      if (time + static_cast<double>(start_) >= end) break;
      const u64 source = random_.below(hosts.size());
      const u64 destination = (source + 1 + random_.below(hosts.size() - 1)) % hosts.size();
      add({hosts[source], hosts[destination], sizes.draw(random_), static_cast<u64>(time)});
    }
  }

  void from_hpcc_file() {
    allow({"file"});
    for (const auto& [flow, row] : read_hpcc_flows(item_.need("file").file(), topology_)) {
      add(flow, row);
    }
  }

  const Value& item_;
  const Topology& topology_;
  Routes& routes_;
  Random random_;
  std::vector<FlowPlan>& flows_;
  Picoseconds start_ = 0;
  Picoseconds jitter_ = 0;
  Picoseconds lifetime_ = end_of_time;
  bool negotiates_ = true;
};

}  // namespace

std::vector<FlowPlan> read_traffic(const Value& section, const Topology& topology, u64 seed,
                                   Picoseconds duration) {
  Routes routes(topology);
  std::vector<FlowPlan> flows;
  u64 index = 0;
  for (const Value& item : section.each()) {
    Pattern(item, topology, routes, Random(seed, Random::Stream::traffic, index++), flows)
        .generate(duration);
  }
  if (flows.empty()) section.refuse("it has no flow that starts before the end");
  return flows;
}

}  // namespace softdpa::fabric
