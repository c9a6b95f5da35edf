#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <vector>

namespace softdpa {

/// What messages call a YAML text, and whether it is a file, whose lines have numbers.
struct YamlSource {
  std::string name;
  bool has_lines = true;

  std::string place(const YAML::Mark& mark) const;
};

/// The documents of a text that a user wrote, without the empty ones. Aliases can make one endless,
/// so whoever walks it must count.
std::vector<YAML::Node> parse_user_yaml_documents(const std::string& text,
                                                  const YamlSource& source);

/// The only one, or a null node.
YAML::Node parse_user_yaml(const std::string& text, const YamlSource& source);

}  // namespace softdpa
