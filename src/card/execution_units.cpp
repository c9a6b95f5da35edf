#include "card/execution_units.h"

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {

EuSet parse_eu_list(std::string_view text) {
  EuSet eus;
  for (const std::string_view range : split(trim(text), ",")) {
    const size_t dash = range.find('-');
    const auto first = parse_size(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_size(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= max_eus) {
      fail(Status::invalid_value, "'{}' is not an EU from 0 to {}, or a range such as 4-7",
           printable(trim(range)), max_eus - 1);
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

ExecutionUnits::ExecutionUnits(u32 count, std::string_view groups)
    : usable_(~EuSet() >> (max_eus - count)) {
  for (const std::string_view group : split(trim(groups), ";")) {
    const size_t equals = group.find('=');
    if (equals == std::string_view::npos) {
      add_group({}, parse_eu_list(group));
    } else {
      add_group(trim(group.substr(0, equals)), parse_eu_list(group.substr(equals + 1)));
    }
  }
}

const EuGroup* ExecutionUnits::find_group(u32 id) const {
  return id >= 1 && id <= groups_.size() ? &groups_[id - 1] : nullptr;
}

void ExecutionUnits::add_group(std::string_view name, const EuSet& eus) {
  const u32 id = groups_.size() + 1;
  if (id > max_groups) fail(Status::invalid_value, "a card has at most {} EU groups", max_groups);
  if (name.size() > max_group_name) {
    fail(Status::invalid_value, "the name of EU group {} is longer than {} characters", id,
         max_group_name);
  }
  if (eus.none()) fail(Status::invalid_value, "EU group {} has no EUs", id);
  if (const EuSet outside = eus & ~usable_; outside.any()) {
    fail(Status::invalid_value, "EU group {} has EUs {}, but only {} are usable", id,
         to_string(outside), to_string(usable_));
  }
  for (const EuGroup& other : groups_) {
    if (const EuSet both = eus & other.eus; both.any()) {
      fail(Status::invalid_value, "EU groups {} and {} share EUs {}", other.id, id,
           to_string(both));
    }
    if (!name.empty() && name == other.name) {
      fail(Status::invalid_value, "two EU groups are named '{}'", printable(name));
    }
  }
  groups_.push_back({id, std::string(name), eus});
}

}  // namespace softdpa::card
