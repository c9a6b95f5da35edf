// Steering tables. Rules with the same mask share a hash table, so a look-up costs one probe for
// each distinct mask, however many rules and priorities there are.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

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
  /// After `spec` comes all that a frame usually needs of it, so that many rules cost few cache
  /// lines. The table fills that in.
  struct Entry {
    RuleSpec spec;
    Fields::Words key;
    std::pair<u32, u64> rank;
    Entry* worse;  ///< The next with the same mask and key.
    RuleSpec::Sharing sharing;
    u32 only_queue;  ///< Unless it is 0, the actions do nothing but deliver there.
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
  /// The rules with one mask, in open addressing: never more than half of the slots are used.
  struct Group {
    struct Slot {
      u64 hash = 0;
      Entry* best = nullptr;
    };

    /// The slot of the key that `words` have under the mask, or else where it would go.
    size_t locate(const Fields::Words& words, u64& hash) const;
    void grow();
    void vacate(size_t index);

    Fields::Words mask;
    std::vector<u8> masked_words;
    std::vector<Slot> slots = std::vector<Slot>(2);
    size_t used = 0;
  };

  std::vector<Group>::iterator group_of(const Entry& entry);

  std::vector<Group> groups_;
  u64 added_ = 0;
};

}  // namespace softdpa::ether
