#include "groups_file.h"

#include "base/status.h"
#include "base/text.h"
#include "base/user_json.h"
#include "json.h"

namespace softdpa::admin {
namespace {

card::EuGroup group_from(const Json& entry) {
  if (!entry.is_object()) fail(Status::invalid_value, "it is not an object");
  constexpr std::string_view known[] = {"name", "range", "id"};
  for (const auto& field : entry.items()) {
    if (std::ranges::count(known, field.key()) != 0) continue;
    fail(Status::invalid_value, "there is no key '{}'{}", printable(field.key()),
         suggestion(field.key(), known));
  }
  const Json name = entry.value("name", Json(""));
  const Json range = entry.value("range", Json());
  if (!name.is_string()) fail(Status::invalid_value, R"(its "name" is not a string)");
  if (!range.is_string() && !range.is_number_unsigned())
    fail(Status::invalid_value, R"(it needs a "range" such as "6-8,16")");
  const Json id = entry.value("id", Json(0U));
  if (!id.is_number_unsigned() || id > card::ExecutionUnits::max_groups)
    fail(Status::invalid_value, R"(its "id" is not from 1 to {})",
         card::ExecutionUnits::max_groups);
  return {id.get<u32>(), name.get<std::string>(),
          card::parse_eu_list(range.is_string() ? range.get<std::string>() : range.dump())};
}

}  // namespace

std::vector<card::EuGroup> read_groups_file(const std::string& path) {
  const Json document = read_user_json(path);
  std::vector<card::EuGroup> groups;
  std::string place = printable(path);
  try {
    if (!document.contains("eu_groups") || !document["eu_groups"].is_array())
      fail(Status::invalid_value, R"(it must be an object with a list "eu_groups")");
    for (const Json& entry : document["eu_groups"]) {
      place = fmt::format("{}: group {}", printable(path), groups.size() + 1);
      groups.push_back(group_from(entry));
    }
  } catch (const Error& error) {
    fail(Status::invalid_value, "{}: {}", place, error.what());
  }
  return groups;
}

}  // namespace softdpa::admin
