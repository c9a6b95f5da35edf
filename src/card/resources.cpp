#include "card/resources.h"

#include <algorithm>
#include <deque>

#include "base/status.h"
#include "base/text.h"
#include "base/user_text.h"
#include "base/user_yaml.h"
#include "card/execution_units.h"

namespace softdpa::card {
namespace {

const YamlSource& resources_file() {
  static const YamlSource source{"resources file"};
  return source;
}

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
std::vector<Application> find_applications(const std::vector<YAML::Node>& documents) {
  constexpr size_t max_nodes = 65536;  // With aliases, a short file can be endless.
  std::vector<Application> found;
  std::deque<Application> places;
  for (const YAML::Node& document : documents) places.push_back({"", document});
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

[[noreturn]] void refuse_resource(const YAML::Node& node, std::string_view cause) {
  fail(Status::invalid_value, "{}: {}", resources_file().place(node.Mark()), cause);
}

/// From nothing, or "1-4,8".
EuSet read_id_list(const YAML::Node& node) {
  if (node.IsMap() || node.IsSequence()) refuse_resource(node, "this should list numbers");
  try {
    return parse_eu_list(node.Scalar());
  } catch (const Error& error) {
    refuse_resource(node, error.what());
  }
}

std::vector<u32> ids_under(const YAML::Node& fields, std::string_view keys,
                           std::string_view count_keys) {
  EuSet ids;
  for (const auto& field : fields) {
    if (!is_one_of(field.first, keys)) continue;
    if (field.second.IsSequence()) {
      for (const YAML::Node& item : field.second) ids |= read_id_list(item);
    } else {
      ids |= read_id_list(field.second);
    }
  }
  for (const auto& field : fields) {
    if (is_one_of(field.first, count_keys) && parse_size(field.second.Scalar()) != ids.count()) {
      refuse_resource(field.first,
                      fmt::format("{} is '{}', but the list has {}", field.first.Scalar(),
                                  printable(field.second.Scalar()), ids.count()));
    }
  }
  return members_of(ids);
}

YAML::Node application_named(std::string_view key, const std::vector<YAML::Node>& documents) {
  const std::vector<Application> all = find_applications(documents);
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
  const YamlSource& file = resources_file();
  // Programs pass their whole buffer. In UTF-16, a zero may be half of the last character.
  const size_t length = text.find_last_not_of('\0') + 1;
  const bool wide = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
  text = text.substr(0, wide ? align_up(length, 2) : length);
  const YAML::Node fields =
      application_named(key, parse_user_yaml_documents(plain_text(text, file.name), file));
  return {ids_under(fields, eu_keys, "number_of_affinity_eus"),
          ids_under(fields, group_keys, "number_of_groups")};
}

}  // namespace softdpa::card
