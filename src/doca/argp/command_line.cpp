#include "base/text.h"
#include "doca/argp/model.h"

namespace softdpa::doca::argp {
namespace {

struct Flag {
  const Param* param;
  std::optional<std::string> attached_value;
};

/// --long, -short, either with =value, or -xVALUE. Either kind of name works with either dash.
Flag read_flag(const Command& command, const std::string& word) {
  const bool two_dashes = word.starts_with("--");
  const std::string body = word.substr(two_dashes ? 2 : 1);
  const size_t equals = body.find('=');
  const std::string name = body.substr(0, equals);
  auto first = &Param::short_name;
  auto second = &Param::long_name;
  if (two_dashes) std::swap(first, second);
  for (const auto kind : {first, second}) {
    const Param* const param = command.find_param(kind, name);
    if (param != nullptr && equals == std::string::npos) return {param};
    if (param != nullptr) return {param, body.substr(equals + 1)};
  }
  const Param* const letter = command.find_param(&Param::short_name, body.substr(0, 1));
  if (!two_dashes && letter != nullptr && letter->type != DOCA_ARGP_TYPE_BOOLEAN) {
    return {letter, body.substr(1)};
  }
  fail(Status::invalid_value, "there is no option {}{}", printable(word),
       command.suggest_param(name));
}

const Command& read_command(const Command& parent, const std::string& word) {
  if (const Command* command = parent.find_command(word)) return *command;
  if (parent.commands.empty()) {
    fail(Status::invalid_value, "'{}' is neither an option nor the value of one", printable(word));
  }
  std::vector<std::string_view> names;
  for (const auto& command : parent.commands) {
    if (!command->hidden) names.push_back(command->name);
  }
  fail(Status::invalid_value, "there is no command '{}'{}", printable(word),
       suggestion(word, names));
}

}  // namespace

std::vector<Argument> read_command_line(const Command*& command,
                                        const std::vector<std::string>& words) {
  std::vector<Argument> arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") continue;
    if (!word->starts_with('-')) {
      command = &read_command(*command, *word);
      continue;
    }
    auto [param, value] = read_flag(*command, *word);
    if (!value && param->type == DOCA_ARGP_TYPE_BOOLEAN) value = "true";
    if (!value && word + 1 == words.end()) {
      fail(Status::invalid_value, "{} needs a value", param->spelling());
    }
    arguments.push_back({param, value ? *value : *++word});
  }
  return arguments;
}

}  // namespace softdpa::doca::argp
