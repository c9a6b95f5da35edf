#include "doca/argp/model.h"

namespace softdpa::doca::argp {
namespace {

std::string usage_row(const std::string& left, const std::string& right) {
  return fmt::format("  {:32}  {}\n", left, right);
}

/// Leaves out a name that a nearer parameter has taken.
std::string usage_row(const Command& command, const Param& param) {
  std::string names;
  if (command.find_param(&Param::short_name, param.short_name) == &param) {
    names = "-" + param.short_name;
  }
  if (command.find_param(&Param::long_name, param.long_name) == &param) {
    names += (names.empty() ? "--" : ", --") + param.long_name;
  }
  if (names.empty() || param.hidden) return {};
  if (!param.arguments.empty()) names += " " + param.arguments;
  return usage_row(names, param.description + (param.mandatory ? " (required)" : ""));
}

std::string usage_section(std::string_view title, const std::string& rows) {
  return rows.empty() ? "" : fmt::format("\n{}:\n{}", title, rows);
}

}  // namespace

std::string usage_of(const Command& command) {
  std::string path;
  const Command* general = &command;
  for (; general->parent != nullptr; general = general->parent) path.insert(0, " " + general->name);

  std::string general_rows;
  std::string own_rows;
  for (const Param* param : command.usable_params()) {
    (param->callback == nullptr ? general_rows : own_rows) += usage_row(command, *param);
  }
  std::string command_rows;
  for (const auto& below : command.commands) {
    if (!below->hidden) command_rows += usage_row(below->name, below->description);
  }
  return fmt::format("Usage:{}{} [DOCA Flags]{}\n{}", path,
                     command_rows.empty() ? "" : " [Command]",
                     own_rows.empty() ? "" : " [Program Flags]",
                     command.description.empty() ? "" : command.description + "\n") +
         usage_section("Commands", command_rows) + usage_section("DOCA Flags", general_rows) +
         usage_section("Program Flags", own_rows);
}

}  // namespace softdpa::doca::argp
