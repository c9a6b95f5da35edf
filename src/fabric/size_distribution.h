#pragma once

#include <vector>

#include "fabric/document.h"
#include "fabric/random.h"

namespace softdpa::fabric {

/// Flow sizes, by a cumulative distribution that is linear between its points.
class SizeDistribution {
 public:
  /// From one size, `websearch`, the name of a file, or a list of [size, cumulative percentage].
  explicit SizeDistribution(const Value& value);

  double mean() const;
  u64 draw(Random& random) const;

 private:
  struct Point {
    double size = 0;
    double share = 0;  ///< Of flows that are no larger.
  };

  void read_points(const Value& list);

  std::vector<Point> points_;  ///< The shares go from 0 to 1.
};

}  // namespace softdpa::fabric
