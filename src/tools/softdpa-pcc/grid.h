#pragma once

#include "options.h"

namespace softdpa::pcc_tool {

/// The points of a sweep: each combination of its axes' values. The last axis changes fastest.
class Grid {
 public:
  struct Axis {
    std::string name;  ///< As it was given.
    std::string key;   ///< For an Assignment.
    Words values;
  };

  /// The seeds, if there are any, are the last axis.
  explicit Grid(const Options& options);

  u64 size() const { return size_; }
  /// How many points in a row differ only in their seed.
  u64 seeds() const { return seeds_; }
  std::span<const Axis> axes() const { return axes_; }
  /// One for each axis.
  std::vector<Assignment> at(u64 point) const;

 private:
  void add(const std::string& name, std::string_view list);

  std::vector<Axis> axes_;
  u64 size_ = 1;
  u64 seeds_ = 1;
};

}  // namespace softdpa::pcc_tool
