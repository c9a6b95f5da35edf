#include "fabric/size_distribution.h"

#include <algorithm>

#include "fabric/hpcc_files.h"

namespace softdpa::fabric {
namespace {

/// The web search workload of the DCTCP paper (Alizadeh et al., 2010), as HPCC tabulates it.
constexpr const char* web_search =
    "[[0, 0], [1e4, 15], [2e4, 20], [3e4, 30], [5e4, 40], [8e4, 53], [2e5, 60], [1e6, 70],"
    " [2e6, 80], [5e6, 90], [1e7, 97], [3e7, 100]]";

}  // namespace

SizeDistribution::SizeDistribution(const Value& value) {
  if (value.kind == Value::Kind::list) {
    read_points(value);
  } else if (value.word() == "websearch") {
    read_points(Value::from_yaml(web_search, value.where));
  } else if (parse_bytes(value.word())) {
    const auto size = static_cast<double>(value.bytes(1, max_flow_bytes));
    points_ = {{size, 0}, {size, 1}};
  } else {
    read_points(read_hpcc_distribution(value.file()));
  }
}

void SizeDistribution::read_points(const Value& list) {
  for (const Value& row : list.items) {
    if (row.kind != Value::Kind::list || row.items.size() != 2) {
      row.refuse("expected [SIZE, CUMULATIVE PERCENTAGE]");
    }
    const Point point{static_cast<double>(row.items[0].bytes(0, max_flow_bytes)),
                      row.items[1].number(100)};
    if (points_.empty()) points_.push_back({point.size, 0});
    if (point.size < points_.back().size || point.share < points_.back().share) {
      row.refuse("sizes and cumulative percentages may not fall");
    }
    points_.push_back(point);
  }
  if (points_.empty()) list.refuse("the list is empty");
  const double total = points_.back().share;
  if (total != 100 && total != 1) list.items.back().refuse("the last percentage must be 100");
  if (points_.back().size == 0) list.items.back().refuse("all sizes are 0");
  for (Point& point : points_) point.share /= total;
}

double SizeDistribution::mean() const {
  double sum = 0;
  for (size_t i = 1; i < points_.size(); ++i) {
    sum += (points_[i].size + points_[i - 1].size) / 2 * (points_[i].share - points_[i - 1].share);
  }
  return std::max(sum, 1.0);
}

u64 SizeDistribution::draw(Random& random) const {
  const double share = random.fraction();
  const auto above = std::ranges::upper_bound(points_, share, {}, &Point::share);
  const Point& below = above[-1];
  const double part = (share - below.share) / (above->share - below.share);
  return std::max<u64>(1, static_cast<u64>(below.size + part * (above->size - below.size)));
}

}  // namespace softdpa::fabric
