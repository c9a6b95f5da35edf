#include "eu_records.h"

#include <fmt/format.h>

namespace softdpa::admin {
namespace {

std::string expanded(const card::EuSet& set) {
  return fmt::format("{}", fmt::join(card::members_of(set), ","));
}

}  // namespace

std::string record_of(const card::EuGroup& group) {
  return fmt::format("EU group ID: {}\nEU group name: {}\nMember EUs are: {}\n", group.id,
                     group.name, expanded(group.eus));
}

std::string record_of(const card::Partition& partition) {
  return fmt::format(
      "EU Partition ID: {}\nMaximal number of groups: {}\nAssociated VHCA IDs: {}\n"
      "Partition's member EUs are: {}\n",
      partition.eus.partition(), partition.eus.group_limit(), expanded(partition.functions),
      expanded(partition.eus.on_card()));
}

Json json_of(const card::EuGroup& group) {
  return {{"id", group.id}, {"name", group.name}, {"range", card::to_string(group.eus)}};
}

Json json_of(const card::Partition& partition) {
  Json groups = Json::array();
  for (const card::EuGroup& group : partition.eus.groups()) groups.push_back(json_of(group));
  return {{"id", partition.eus.partition()},
          {"vhca_ids", card::members_of(partition.functions)},
          {"range", card::to_string(partition.eus.on_card())},
          {"max_groups", partition.eus.group_limit()},
          {"eu_groups", groups}};
}

}  // namespace softdpa::admin
