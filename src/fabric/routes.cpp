#include "fabric/routes.h"

namespace softdpa::fabric {

Routes::Routes(const Topology& topology)
    : topology_(topology), links_from_(topology.nodes.size()), distances_(topology.nodes.size()) {
  for (u32 link = 0; link < topology.links.size(); ++link) {
    links_from_[topology.links[link].from].push_back(link);
  }
}

u32 Routes::gateway(u32 host) const {
  if (links_from_[host].size() != 1) return host;
  const u32 neighbour = topology_.links[links_from_[host][0]].to;
  return topology_.nodes[neighbour].is_switch ? neighbour : host;
}

const std::vector<u16>& Routes::distances_to(u32 node) {
  std::vector<u16>& distances = distances_[node];
  if (!distances.empty()) return distances;
  distances.assign(topology_.nodes.size(), unreachable);
  distances[node] = 0;
  std::vector<u32> reached{node};
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const u32 link : links_from_[reached[i]]) {
      const u32 next = topology_.links[link].to;
      if (distances[next] != unreachable) continue;
      distances[next] = distances[reached[i]] + 1;
      if (topology_.nodes[next].is_switch) reached.push_back(next);
    }
  }
  return distances;
}

bool Routes::connected(u32 from, u32 to) {
  return distances_to(gateway(to))[from] != unreachable;
}

std::vector<u32> Routes::choose(u32 from, u32 to, Random& random) {
  const u32 goal = gateway(to);
  const std::vector<u16>& distances = distances_to(goal);
  std::vector<u32> path;
  std::vector<u32> nearer;
  for (u32 at = from; at != goal; at = topology_.links[path.back()].to) {
    nearer.clear();
    for (const u32 link : links_from_[at]) {
      const u32 next = topology_.links[link].to;
      const bool forwards = next == goal || topology_.nodes[next].is_switch;
      if (forwards && distances[next] + 1 == distances[at]) nearer.push_back(link);
    }
    path.push_back(nearer[random.below(nearer.size())]);
  }
  if (goal != to) path.push_back(links_from_[to][0] ^ 1);
  return path;
}

}  // namespace softdpa::fabric
