#include "card/execution_units.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {
namespace {

EuSet first_eus(size_t count) {
  return ~EuSet() >> (max_eus - count);
}

}  // namespace

EuSet parse_eu_list(std::string_view text, std::string_view what) {
  EuSet eus;
  for (const std::string_view range : split(trim(text), ",")) {
    const size_t dash = range.find('-');
    const auto first = parse_size(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_size(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= max_eus) {
      fail(Status::invalid_value, "'{}' is not {} from 0 to {}, or a range such as 4-7",
           printable(trim(range)), what, max_eus - 1);
    }
    for (u64 eu = *first; eu <= *last; ++eu) eus.set(eu);
  }
  return eus;
}

std::string to_string(const EuSet& eus) {
  std::string text;
  for (u32 eu = 0; eu < max_eus; ++eu) {
    if (!eus[eu]) continue;
    const u32 first = eu;
    while (eu + 1 < max_eus && eus[eu + 1]) ++eu;
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (eu != first) text += fmt::format("-{}", eu);
  }
  return text;
}

std::vector<u32> members_of(const EuSet& eus) {
  std::vector<u32> members;
  for (u32 eu = 0; eu < max_eus; ++eu) {
    if (eus[eu]) members.push_back(eu);
  }
  return members;
}

ExecutionUnits::ExecutionUnits(u32 count, std::string_view groups)
    : ExecutionUnits(default_partition, first_eus(count), max_groups) {
  for (const std::string_view group : split(trim(groups), ";")) {
    const size_t equals = group.find('=');
    if (equals == std::string_view::npos) {
      add_group({.eus = parse_eu_list(group)});
    } else {
      add_group({.name = std::string(trim(group.substr(0, equals))),
                 .eus = parse_eu_list(group.substr(equals + 1))});
    }
  }
}

ExecutionUnits::ExecutionUnits(u32 partition, const EuSet& on_card, u32 group_limit)
    : partition_(partition),
      on_card_(on_card),
      usable_(partition == default_partition ? on_card : first_eus(on_card.count())),
      group_limit_(group_limit) {}

EuSet ExecutionUnits::affinity(u32 id, bool is_group) const {
  const EuGroup* const group = find_group(id);
  if (is_group && group == nullptr) {
    fail(Status::driver, "there is no EU group {}{}; `dpaeumgmt eu_group create` makes them", id,
         partition_ == default_partition ? "" : fmt::format(" in partition {}", partition_));
  }
  if (!is_group && !is_usable(id)) fail(Status::driver, "EU {} cannot be used; {}", id, offer());
  const EuSet own = is_group ? group->eus : EuSet().set(id);
  if (partition_ == default_partition) return own;
  const std::vector<u32> numbers = members_of(on_card_);
  EuSet eus;
  for (const u32 eu : members_of(own)) eus.set(numbers[eu]);
  return eus;
}

std::string ExecutionUnits::offer() const {
  if (partition_ == default_partition)
    return "the default partition offers " + (usable_.any() ? to_string(usable_) : "none");
  return fmt::format("partition {} offers {}, which are its numbers for the card's EUs {}",
                     partition_, to_string(usable_), to_string(on_card_));
}

const EuGroup* ExecutionUnits::find_group(u32 id) const {
  const auto found = std::ranges::find(groups_, id, &EuGroup::id);
  return found == groups_.end() ? nullptr : &*found;
}

const EuGroup& ExecutionUnits::add_group(EuGroup group) {
  if (groups_.size() >= group_limit_) {
    fail(Status::invalid_value, "the partition has room for {} EU groups{}", group_limit_,
         partition_ == default_partition ? "" : ", as its --max_num_eu_group said");
  }
  for (u32 id = 1; group.id == 0; ++id) {
    if (find_group(id) == nullptr) group.id = id;
  }
  check_group(group);
  const auto place = std::ranges::lower_bound(groups_, group.id, {}, &EuGroup::id);
  return *groups_.insert(place, std::move(group));
}

void ExecutionUnits::check_group(const EuGroup& group) const {
  if (group.name.size() > max_group_name) {
    fail(Status::invalid_value, "the name of EU group {} is longer than {} bytes", group.id,
         max_group_name);
  }
  if (printable(group.name) != group.name)
    fail(Status::invalid_value, "the name '{}' has a control character", printable(group.name));
  if (group.eus.none()) fail(Status::invalid_value, "EU group {} has no EUs", group.id);
  if (const EuSet outside = group.eus & ~usable_; outside.any()) {
    fail(Status::invalid_value, "EU group {} has EUs {}, but {}", group.id, to_string(outside),
         offer());
  }
  for (const EuGroup& other : groups_) {
    if (other.id == group.id) fail(Status::invalid_value, "two EU groups have ID {}", group.id);
    if (const EuSet both = group.eus & other.eus; both.any()) {
      fail(Status::invalid_value, "EU groups {} and {} share EUs {}", other.id, group.id,
           to_string(both));
    }
    if (!group.name.empty() && group.name == other.name)
      fail(Status::invalid_value, "two EU groups are named '{}'", group.name);
  }
}

void ExecutionUnits::remove_group(u32 id) {
  std::erase_if(groups_, [&](const EuGroup& group) { return group.id == id; });
}

}  // namespace softdpa::card
