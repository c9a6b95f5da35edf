// The options that describe a scenario. Each only edits the scenario's document, so there is one
// reader, and anything that has an option can be an axis of a sweep.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fabric/document.h"

namespace softdpa::pcc_tool {

struct Assignment {
  std::string key;  ///< A flag's name, or a path in the document.
  std::string value;
  std::string where;
};

struct ScenarioFlag {
  std::string_view name;
  std::string_view type;  ///< Empty if it takes no value.
  std::string_view kind;  ///< Of the traffic that it adds, if it does.
  std::string_view path;  ///< Where its value goes, within that traffic or else the document.
  std::string_view help;
};

/// In the order in which they are applied.
std::span<const ScenarioFlag> scenario_flags();
const ScenarioFlag* find_flag(std::string_view name);

/// The file's document, or an empty scenario's if the name is empty.
fabric::Value base_document(const std::string& file);
/// Of two assignments to one key, the later counts.
fabric::Value compose(fabric::Value document, std::vector<Assignment> assignments);

}  // namespace softdpa::pcc_tool
