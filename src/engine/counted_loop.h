// A block that loops to itself until a counter, which moves by a constant, meets a limit, which
// does not. The gap between the two shows how many turns are sure to come, so several can run as
// one stretch, with no branches between them.
#pragma once

#include <optional>

#include "engine/flow_graph.h"

namespace softdpa::engine {

struct CountedLoop {
  enum class Order : u8 { any, as_signed, as_unsigned };

  /// The gap is `ahead - behind`. One of these guest registers is the counter.
  u8 ahead;
  u8 behind;
  Order order;  ///< In which `ahead` must also be the greater.
  u8 bits;      ///< Of the gap.
  size_t turns;
  /// With a gap above this, the branch is taken now, and after each of `turns - 1` more turns.
  u32 safe_gap;
};

/// Nothing if the block is no such loop, or is too long to gain from unrolling.
std::optional<CountedLoop> as_counted_loop(const Block& block);

}  // namespace softdpa::engine
