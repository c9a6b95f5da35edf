#pragma once

#include <map>
#include <string>
#include <vector>

#include "fabric/document.h"

namespace softdpa::fabric {

/// Hosts, switches and the cables between them. Hosts do not forward.
struct Topology {
  static constexpr u32 max_nodes = 1 << 16;

  struct Node {
    std::string name;
    bool is_switch = false;
  };

  struct Cable {
    BitsPerSecond rate = 0;
    Picoseconds delay = 0;
    double loss = 0;  ///< The share of packets that it corrupts.
  };

  /// One direction of a cable. Links 2n and 2n + 1 are each other's reverse.
  struct Link : Cable {
    u32 from = 0;
    u32 to = 0;
  };

  std::vector<Node> nodes;
  std::vector<Link> links;
  std::vector<u32> hosts;
  std::map<std::string, u32, std::less<>> by_name;

  u32 add(std::string name, bool is_switch);
  void connect(u32 a, u32 b, const Cable& cable);
  /// The host that `name` names.
  u32 host(const Value& name) const;
};

/// Builds what a scenario's `topology` says. A star without `hosts` has `default_hosts`.
Topology read_topology(const Value& section, u32 default_hosts);

}  // namespace softdpa::fabric
