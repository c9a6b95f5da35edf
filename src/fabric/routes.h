#pragma once

#include <vector>

#include "fabric/random.h"
#include "fabric/topology.h"

namespace softdpa::fabric {

/// Shortest paths, with equal-cost multipath routing.
class Routes {
 public:
  explicit Routes(const Topology& topology);

  bool connected(u32 from, u32 to);
  /// The links of one path between two connected hosts. Drawing each hop once for a flow is what
  /// switches do that hash its addresses, each with a seed of its own.
  std::vector<u32> choose(u32 from, u32 to, Random& random);

 private:
  static constexpr u16 unreachable = 0xffff;

  /// A host's only switch, so that its neighbours share a table; or else the host.
  u32 gateway(u32 host) const;
  const std::vector<u16>& distances_to(u32 node);

  const Topology& topology_;
  std::vector<std::vector<u32>> links_from_;
  std::vector<std::vector<u16>> distances_;  ///< Filled when first asked for.
};

}  // namespace softdpa::fabric
