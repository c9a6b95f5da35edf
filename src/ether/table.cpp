#include "ether/table.h"

#include <algorithm>

namespace softdpa::ether {
namespace {

Fields::Words masked(const Fields& fields, const Fields::Words& mask) {
  Fields::Words words = fields.words();
  for (size_t i = 0; i < words.size(); ++i) words[i] &= mask[i];
  return words;
}

}  // namespace

size_t Table::Hash::operator()(const Fields::Words& words) const noexcept {
  u64 hash = 0;
  u64 factor = 0x9e3779b97f4a7c15;
  for (const u64 word : words) hash += (word ^ word >> 32) * (factor *= 0xd1342543de82ef95);
  return hash ^ hash >> 29;
}

std::vector<Table::Group>::iterator Table::group_of(const Entry& entry) {
  return std::ranges::find(groups_, entry.spec.mask.words(), &Group::mask);
}

void Table::add(Entry& entry) {
  entry.rank = {entry.spec.priority, ++added_};
  auto group = group_of(entry);
  if (group == groups_.end()) group = groups_.insert(group, {entry.spec.mask.words()});
  std::vector<const Entry*>& equals = group->entries[masked(entry.spec.value, group->mask)];
  equals.insert(std::ranges::upper_bound(equals, entry.rank, {}, &Entry::rank), &entry);
}

void Table::remove(const Entry& entry) {
  const auto group = group_of(entry);
  const auto equals = group->entries.find(masked(entry.spec.value, group->mask));
  std::erase(equals->second, &entry);
  if (equals->second.empty()) group->entries.erase(equals);
  if (group->entries.empty()) groups_.erase(group);
}

const Table::Entry* Table::find(const Fields& fields, const Entry* after) const {
  const bool only_equals = after != nullptr && after->spec.sharing != RuleSpec::Sharing::with_all;
  const Entry* best = nullptr;
  for (const Group& group : groups_) {
    if (only_equals && group.mask != after->spec.mask.words()) continue;
    const auto equals = group.entries.find(masked(fields, group.mask));
    if (equals == group.entries.end()) continue;
    for (const Entry* const entry : equals->second) {
      if (after != nullptr && entry->rank <= after->rank) continue;
      if (best == nullptr || entry->rank < best->rank) best = entry;
      break;
    }
  }
  return only_equals && best != nullptr && best->rank.first != after->rank.first ? nullptr : best;
}

}  // namespace softdpa::ether
