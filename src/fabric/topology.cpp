#include "fabric/topology.h"

#include "base/text.h"
#include "fabric/hpcc_files.h"

namespace softdpa::fabric {
namespace {

using Cable = Topology::Cable;

constexpr u32 max_hosts = Topology::max_nodes / 2;

/// Builds a topology of one kind from its section.
class TopologyBuilder {
 public:
  TopologyBuilder(const Value& section, std::vector<std::string_view> keys) : section_(section) {
    keys.insert(keys.end(), {"kind", "link", "delay", "loss"});
    section.allow(keys);
    edge_ = {section.get("link", "100G").rate(), section.get("delay", "1us").time(0, second),
             section.get("loss", "0").fraction()};
    inner_ = edge_;
    if (const Value* rate = section.find("fabric_link")) inner_.rate = rate->rate();
  }

  Topology star(u32 default_hosts) {
    add_hosts(result_.add("switch", true), size("hosts", default_hosts, 2, max_hosts));
    return std::move(result_);
  }

  Topology dumbbell() {
    const u32 left = result_.add("left", true);
    const u32 right = result_.add("right", true);
    const u32 pairs = size("pairs", 4, 1, max_hosts / 2);
    add_hosts(left, pairs);
    add_hosts(right, pairs);
    result_.connect(left, right, inner_);
    return std::move(result_);
  }

  Topology leaf_spine() {
    const auto leaves = add_switches("leaf", size("leaves", 4, 1, 1024));
    const auto spines = add_switches("spine", size("spines", 4, 1, 256));
    const u32 hosts = size("hosts_per_leaf", 4, 1, max_hosts / leaves.size());
    for (const u32 leaf : leaves) {
      add_hosts(leaf, hosts);
      for (const u32 spine : spines) result_.connect(leaf, spine, inner_);
    }
    return std::move(result_);
  }

  /// Three tiers of switches with k ports, and k^3 / 4 hosts.
  Topology fat_tree() {
    const u32 k = size("k", 4, 2, 48);
    if (k % 2 != 0) section_.need("k").refuse("a fat-tree's switches have an even number of ports");
    const u32 half = k / 2;
    const auto leaves = add_switches("leaf", k * half);
    const auto spines = add_switches("spine", k * half);
    const auto cores = add_switches("core", half * half);
    for (u32 i = 0; i < k * half; ++i) {
      add_hosts(leaves[i], half);
      for (u32 j = 0; j < half; ++j) {
        result_.connect(leaves[i], spines[i - i % half + j], inner_);
        result_.connect(spines[i], cores[i % half * half + j], inner_);
      }
    }
    return std::move(result_);
  }

  Topology custom() {
    for (const Value& name : section_.need("switches").each()) {
      if (result_.by_name.contains(name.word())) name.refuse("this switch is listed twice");
      node(name, true);
    }
    for (const Value& link : section_.need("links").each()) {
      if (link.kind != Value::Kind::list || link.items.size() < 2 || link.items.size() > 5) {
        link.refuse("expected [NODE, NODE], which a rate, a delay and a loss may follow");
      }
      const std::vector<Value>& fields = link.items;
      Cable cable = edge_;
      if (fields.size() > 2) cable.rate = fields[2].rate();
      if (fields.size() > 3) cable.delay = fields[3].time(0, second);
      if (fields.size() > 4) cable.loss = fields[4].fraction();
      const u32 a = node(fields[0], false);
      const u32 b = node(fields[1], false);
      if (a == b) link.refuse("both ends are the same node");
      result_.connect(a, b, cable);
    }
    return std::move(result_);
  }

 private:
  u32 size(std::string_view key, u32 fallback, u32 min, u32 max) const {
    return section_.get(key, std::to_string(fallback)).count(min, max);
  }

  u32 node(const Value& name, bool is_switch) {
    const auto known = result_.by_name.find(name.word());
    if (known != result_.by_name.end()) return known->second;
    if (result_.nodes.size() == Topology::max_nodes) name.refuse("there are too many nodes");
    return result_.add(name.word(), is_switch);
  }

  std::vector<u32> add_switches(std::string_view tier, u32 count) {
    std::vector<u32> added(count);
    for (u32 i = 0; i < count; ++i) added[i] = result_.add(fmt::format("{}{}", tier, i), true);
    return added;
  }

  void add_hosts(u32 to_switch, u32 count) {
    for (u32 i = 0; i < count; ++i) {
      result_.connect(result_.add(std::to_string(result_.hosts.size()), false), to_switch, edge_);
    }
  }

  const Value& section_;
  Cable edge_;
  Cable inner_;
  Topology result_;
};

}  // namespace

u32 Topology::add(std::string name, bool is_switch) {
  const u32 id = nodes.size();
  by_name.emplace(name, id);
  nodes.push_back({std::move(name), is_switch});
  if (!is_switch) hosts.push_back(id);
  return id;
}

void Topology::connect(u32 a, u32 b, const Cable& cable) {
  links.push_back({cable, a, b});
  links.push_back({cable, b, a});
}

u32 Topology::host(const Value& name) const {
  const auto known = by_name.find(name.word());
  if (known == by_name.end() || nodes[known->second].is_switch) {
    name.refuse("there is no host '{}'; the hosts are {} to {}", printable(name.word()),
                printable(nodes[hosts.front()].name), printable(nodes[hosts.back()].name));
  }
  return known->second;
}

Topology read_topology(const Value& section, u32 default_hosts) {
  const auto build = [&] {
    switch (section.get("kind", "star")
                .choice({"star", "dumbbell", "leaf-spine", "fat-tree", "custom", "hpcc"})) {
      case 0:
        return TopologyBuilder(section, {"hosts"}).star(default_hosts);
      case 1:
        return TopologyBuilder(section, {"pairs", "fabric_link"}).dumbbell();
      case 2:
        return TopologyBuilder(section, {"leaves", "spines", "hosts_per_leaf", "fabric_link"})
            .leaf_spine();
      case 3:
        return TopologyBuilder(section, {"k", "fabric_link"}).fat_tree();
      case 4:
        return TopologyBuilder(section, {"switches", "links"}).custom();
      default:
        section.allow({"kind", "file"});
        return read_hpcc_topology(section.need("file").file());
    }
  };
  Topology topology = build();
  if (topology.hosts.size() < 2) section.refuse("it has fewer than two hosts");
  return topology;
}

}  // namespace softdpa::fabric
