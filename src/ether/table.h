// Steering tables. Rules with the same mask share a hash table, so a look-up costs one probe for
// each distinct mask, however many rules and priorities there are.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <unordered_map>

#include "ether/spread.h"

namespace softdpa::ether {

class Table;

struct Counter {
  std::atomic<u64> frames = 0;
  std::atomic<u64> bytes = 0;
};

/// Done in the order of the members. A received frame that is sent nowhere is dropped for want of a
/// rule, and a sent one goes to the wire.
struct Actions {
  std::vector<std::shared_ptr<Counter>> counters;
  u8 pop_vlans = 0;
  std::vector<u32> push_vlans;
  bool drop = false;
  std::vector<std::shared_ptr<const Spread>> receivers;  ///< Each gets a copy.
  std::shared_ptr<Table> next;
};

struct RuleSpec {
  /// Which other rules of its table see a frame that it has matched.
  enum class Sharing : u8 { none, with_equals, with_all };

  Fields mask;
  Fields value;      ///< Bits outside the mask are ignored.
  u32 priority = 0;  ///< The lowest wins, and then the oldest.
  Actions actions;
  Sharing sharing = Sharing::none;

  void require_flags(u16 bits, u16 wanted) {
    mask.flags = mask.flags | bits;
    value.flags = (value.flags & ~bits) | wanted;
  }
  void require_protocol(u8 protocol) {
    mask.protocol = 0xff;
    value.protocol = protocol;
  }
};

/// Used under the NIC's lock; see FlowRule.
class Table : Pinned {
 public:
  struct Entry {
    RuleSpec spec;
    std::pair<u32, u64> rank;
  };

  /// It keeps a pointer to `entry` until it is removed.
  void add(Entry& entry);
  void remove(const Entry& entry);
  bool empty() const { return groups_.empty(); }

  /// The best that matches; with `after`, the best of those that it shares the frame with.
  const Entry* find(const Fields& fields, const Entry* after = nullptr) const;

  /// For a frame that matches nothing. It is set before the table is used.
  Actions miss;

 private:
  struct Hash {
    size_t operator()(const Fields::Words& words) const noexcept;
  };
  struct Group {
    Fields::Words mask;
    std::unordered_map<Fields::Words, std::vector<const Entry*>, Hash> entries;  ///< By rank.
  };

  std::vector<Group>::iterator group_of(const Entry& entry);

  std::vector<Group> groups_;
  u64 added_ = 0;
};

}  // namespace softdpa::ether
