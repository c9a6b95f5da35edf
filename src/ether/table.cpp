#include "ether/table.h"

#include <algorithm>
#include <utility>

namespace softdpa::ether {
namespace {

u32 only_queue_of(const Actions& actions) {
  const bool only_delivers = actions.counters.empty() && actions.pop_vlans == 0 &&
                             actions.push_vlans.empty() && !actions.drop && !actions.next;
  return only_delivers && actions.receivers.size() == 1 && !actions.receivers[0]->hashes()
             ? actions.receivers[0]->queue_for(0)
             : 0;
}

}  // namespace

size_t Table::Group::locate(const Fields::Words& words, u64& hash) const {
  hash = 0;
  for (const u8 i : masked_words) {
    hash ^= words[i] & mask[i];
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  for (size_t index = hash;; ++index) {
    const Slot& slot = slots[index &= slots.size() - 1];
    const auto is_equal = [&](u8 i) { return slot.best->key[i] == (words[i] & mask[i]); };
    if (slot.best == nullptr || (slot.hash == hash && std::ranges::all_of(masked_words, is_equal)))
      return index;
  }
}

void Table::Group::grow() {
  for (const Slot& slot : std::exchange(slots, std::vector<Slot>(2 * slots.size()))) {
    u64 hash = 0;
    if (slot.best != nullptr) slots[locate(slot.best->key, hash)] = slot;
  }
}

/// Moves up those behind it that would otherwise no longer be found.
void Table::Group::vacate(size_t index) {
  const size_t last = slots.size() - 1;
  for (size_t next = (index + 1) & last; slots[next].best != nullptr; next = (next + 1) & last) {
    if (((next - slots[next].hash) & last) < ((next - index) & last)) continue;
    slots[index] = slots[next];
    index = next;
  }
  slots[index] = {};
  --used;
}

std::vector<Table::Group>::iterator Table::group_of(const Entry& entry) {
  return std::ranges::find(groups_, entry.spec.mask.words(), &Group::mask);
}

void Table::add(Entry& entry) {
  auto group = group_of(entry);
  if (group == groups_.end()) {
    group = groups_.insert(group, {entry.spec.mask.words()});
    for (size_t i = 0; i < group->mask.size(); ++i) {
      if (group->mask[i] != 0) group->masked_words.push_back(i);
    }
  }
  entry.key = entry.spec.value.words();
  for (size_t i = 0; i < entry.key.size(); ++i) entry.key[i] &= group->mask[i];
  entry.rank = {entry.spec.priority, ++added_};
  entry.sharing = entry.spec.sharing;
  entry.only_queue = only_queue_of(entry.spec.actions);

  if (2 * group->used >= group->slots.size()) group->grow();
  u64 hash = 0;
  Group::Slot& slot = group->slots[group->locate(entry.key, hash)];
  slot.hash = hash;
  if (slot.best == nullptr) ++group->used;
  Entry** place = &slot.best;
  while (*place != nullptr && (*place)->rank < entry.rank) place = &(*place)->worse;
  entry.worse = std::exchange(*place, &entry);
}

void Table::remove(const Entry& entry) {
  const auto group = group_of(entry);
  u64 hash = 0;
  const size_t index = group->locate(entry.key, hash);
  Entry** place = &group->slots[index].best;
  while (*place != &entry) place = &(*place)->worse;
  *place = entry.worse;
  if (group->slots[index].best == nullptr) group->vacate(index);
  if (group->used == 0) groups_.erase(group);
}

const Table::Entry* Table::find(const Fields& fields, const Entry* after) const {
  if (after != nullptr && after->sharing != RuleSpec::Sharing::with_all) {
    const Entry* const next = after->worse;
    return next != nullptr && next->rank.first == after->rank.first ? next : nullptr;
  }
  const Fields::Words words = fields.words();
  const Entry* best = nullptr;
  for (const Group& group : groups_) {
    u64 hash = 0;
    const Entry* entry = group.slots[group.locate(words, hash)].best;
    while (entry != nullptr && after != nullptr && entry->rank <= after->rank) entry = entry->worse;
    if (entry != nullptr && (best == nullptr || entry->rank < best->rank)) best = entry;
  }
  return best;
}

}  // namespace softdpa::ether
