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

/// Reads a list such as "6-8,16". Fails with invalid_value, calling an item `what`.
EuSet parse_eu_list(std::string_view text, std::string_view what = "an EU");
std::string to_string(const EuSet& eus);
/// In rising order.
std::vector<u32> members_of(const EuSet& eus);

struct EuGroup {
  u32 id = 0;  ///< From 1.
  std::string name;
  EuSet eus;
};

/// The execution units of one partition, and the groups that they have been put in. The default
/// partition knows its EUs by the card's numbers. Any other counts its own from 0.
class ExecutionUnits {
 public:
  static constexpr u32 cores = 16;
  static constexpr u32 per_core = 16;
  static constexpr u32 max_groups = 15;
  static constexpr u32 max_group_name = 15;
  static constexpr u32 default_partition = 0;

  /// A card with no other partition, whose EUs 0 to `count` - 1 are usable. `groups` is a list such
  /// as "rx=0-3,8;tx=4-7", in which names may be left out. Fails as add_group() does.
  ExecutionUnits(u32 count, std::string_view groups);
  ExecutionUnits(u32 partition, const EuSet& on_card, u32 group_limit);

  u32 partition() const { return partition_; }
  const EuSet& on_card() const { return on_card_; }
  u32 count() const { return usable_.count(); }
  bool is_usable(u32 eu) const { return eu < max_eus && usable_[eu]; }

  /// The card's numbers for an affinity to one EU or to a group. Fails with driver if the partition
  /// has no such thing.
  EuSet affinity(u32 id, bool is_group) const;

  u32 group_limit() const { return group_limit_; }
  /// By rising ID.
  std::span<const EuGroup> groups() const { return groups_; }
  /// Null if there is none.
  const EuGroup* find_group(u32 id) const;

  /// An ID of 0 becomes the lowest that is free. Fails with invalid_value on what a card refuses.
  const EuGroup& add_group(EuGroup group);
  void remove_group(u32 id);
  void remove_groups() { groups_.clear(); }

 private:
  /// "the default partition offers 0-189", or the like.
  std::string offer() const;
  void check_group(const EuGroup& group) const;

  u32 partition_;
  EuSet on_card_;
  EuSet usable_;
  u32 group_limit_;
  std::vector<EuGroup> groups_;
};

}  // namespace softdpa::card
