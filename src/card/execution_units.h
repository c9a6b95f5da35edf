#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa::card {

inline constexpr u32 max_eus = 256;

/// Bit n stands for EU n.
using EuSet = std::bitset<max_eus>;

/// Reads a list such as "6-8,16". Fails with invalid_value.
EuSet parse_eu_list(std::string_view text);
std::string to_string(const EuSet& eus);

struct EuGroup {
  u32 id = 0;  ///< From 1.
  std::string name;
  EuSet eus;
};

/// The DPA's execution units, and the groups that they have been put in.
class ExecutionUnits {
 public:
  static constexpr u32 cores = 16;
  static constexpr u32 per_core = 16;
  static constexpr u32 max_groups = 15;
  static constexpr u32 max_group_name = 15;

  /// EUs 0 to `count` - 1 are usable. `groups` is a list such as "rx=0-3,8;tx=4-7", in which names
  /// may be left out. Fails with invalid_value on groups that a card would refuse.
  ExecutionUnits(u32 count, std::string_view groups);

  const EuSet& usable() const { return usable_; }
  u32 count() const { return usable_.count(); }
  bool is_usable(u32 eu) const { return eu < max_eus && usable_[eu]; }

  std::span<const EuGroup> groups() const { return groups_; }
  /// Null if there is none.
  const EuGroup* find_group(u32 id) const;

 private:
  void add_group(std::string_view name, const EuSet& eus);

  EuSet usable_;
  std::vector<EuGroup> groups_;
};

}  // namespace softdpa::card
