#include "card/resources.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <deque>

#include "base/status.h"
#include "base/text.h"
#include "card/execution_units.h"

namespace softdpa::card {
namespace {

struct Application {
  std::string name;
  YAML::Node fields;
};

bool is_one_of(const YAML::Node& key, std::string_view names) {
  return std::ranges::count(split(names, " "), to_lower(key.Scalar())) != 0;
}

constexpr std::string_view eu_keys = "affinity_eus eus";
constexpr std::string_view group_keys = "groups groups_ids group_ids eu_groups";

/// An application is a map that lists EUs or groups, at any depth. Its name is in a field of its
/// own, or else is the nearest key above it.
std::vector<Application> find_applications(const YAML::Node& document) {
  constexpr size_t max_nodes = 65536;  // With aliases, a short file can be endless.
  std::vector<Application> found;
  std::deque<Application> places{{"", document}};
  for (size_t next = 0; next < places.size(); ++next) {
    if (places.size() > max_nodes) {
      fail(Status::invalid_value, "the resources file is too big, or holds itself");
    }
    auto [name, node] = places[next];
    if (node.IsSequence()) {
      for (const YAML::Node& item : node) places.push_back({name, item});
    }
    if (!node.IsMap()) continue;
    bool has_resources = false;
    for (const auto& field : node) {
      if (is_one_of(field.first, "name app_name key")) name = field.second.Scalar();
      has_resources |= is_one_of(field.first, eu_keys) || is_one_of(field.first, group_keys);
    }
    if (has_resources) {
      found.push_back({name, node});
    } else {
      for (const auto& field : node) places.push_back({field.first.Scalar(), field.second});
    }
  }
  return found;
}

/// From nothing, "1-4,8" or a list of such.
EuSet read_ids(const YAML::Node& node) {
  if (node.IsNull() || node.IsScalar()) return parse_eu_list(node.Scalar());
  EuSet ids;
  for (const auto& item : node) {
    if (node.IsMap() || !item.IsScalar()) {
      fail(Status::invalid_value, "line {} of the resources file should list numbers",
           node.Mark().line + 1);
    }
    ids |= parse_eu_list(item.Scalar());
  }
  return ids;
}

std::vector<u32> ids_under(const YAML::Node& fields, std::string_view keys,
                           std::string_view count_keys) {
  EuSet ids;
  for (const auto& field : fields) {
    if (is_one_of(field.first, keys)) ids |= read_ids(field.second);
  }
  for (const auto& field : fields) {
    if (is_one_of(field.first, count_keys) && parse_size(field.second.Scalar()) != ids.count()) {
      fail(Status::invalid_value, "{} is '{}' in the resources file, which lists {}",
           field.first.Scalar(), printable(field.second.Scalar()), ids.count());
    }
  }
  return members_of(ids);
}

YAML::Node application_named(std::string_view key, const YAML::Node& document) {
  const std::vector<Application> all = find_applications(document);
  if (std::ranges::count(all, key, &Application::name) > 1) {
    fail(Status::invalid_value, "the resources file has '{}' twice", printable(key));
  }
  std::string names;
  for (const Application& application : all) {
    if (application.name == key) return application.fields;
    names += (names.empty() ? "" : ", ") + printable(application.name);
  }
  fail(Status::not_found, "the resources file has no application '{}'; it has {}", printable(key),
       names.empty() ? "none with affinity_EUs or groups" : names);
}

}  // namespace

Resources parse_resources(std::string_view key, std::string_view text) {
  while (text.ends_with('\0')) text.remove_suffix(1);
  try {
    const YAML::Node fields = application_named(key, YAML::Load(std::string(text)));
    return {ids_under(fields, eu_keys, "number_of_affinity_eus"),
            ids_under(fields, group_keys, "number_of_groups")};
  } catch (const YAML::Exception& error) {
    fail(Status::invalid_value, "line {} of the resources file is not YAML: {}",
         error.mark.line + 1, printable(error.msg));
  }
}

}  // namespace softdpa::card
