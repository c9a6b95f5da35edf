// The keys are long names. They stand in the sections "doca_general_flags" and
// "doca_program_flags", or at the top. Comments are allowed.
#include "base/text.h"
#include "base/user_json.h"
#include "doca/argp/model.h"

namespace softdpa::doca::argp {
namespace {

using Json = nlohmann::ordered_json;

/// As it would be written on a command line, where its type is then checked.
std::string text_of_value(const Param& param, const Json& value) {
  const bool flag = param.type == DOCA_ARGP_TYPE_BOOLEAN;
  if (value.is_structured() || value.is_null() || value.is_boolean() != flag) {
    fail(Status::invalid_value, "\"{}\" cannot be {}", param.long_name,
         value.is_null() ? "null" : fmt::format("of type {}", value.type_name()));
  }
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (value.is_number_float() && text.ends_with(".0")) text.resize(text.size() - 2);
  if (text.find('\0') != std::string::npos) {
    fail(Status::invalid_value, "\"{}\" holds a zero byte", param.long_name);
  }
  return text;
}

void read_entry(const Param& param, const Json& value, std::vector<Argument>& arguments) {
  if (param.cli_only) {
    fail(Status::invalid_value, "{} only works on the command line", param.spelling());
  }
  if (!param.multiple || !value.is_array()) {
    arguments.push_back({&param, text_of_value(param, value)});
    return;
  }
  for (const Json& item : value) arguments.push_back({&param, text_of_value(param, item)});
}

void read_section(const Command& command, const Json& section, bool pedantic,
                  std::vector<Argument>& arguments) {
  if (!section.is_object()) fail(Status::invalid_value, "options must be in an object, {{...}}");
  for (const auto& [key, value] : section.items()) {
    if (key == "doca_general_flags" || key == "doca_program_flags") {
      read_section(command, value, pedantic, arguments);
    } else if (key == "doca_dpdk_flags") {
      if (!value.empty()) fail(Status::invalid_value, "give DPDK's flags on the command line");
    } else if (const Param* param = command.find_param(&Param::long_name, key)) {
      read_entry(*param, value, arguments);
    } else if (pedantic) {
      fail(Status::invalid_value, "there is no option \"{}\"{}", printable(key),
           command.suggest_param(key));
    }
  }
}

}  // namespace

std::vector<Argument> read_json_file(const Command& command, const std::string& path,
                                     bool pedantic) {
  const Json document = read_user_json(path);
  try {
    std::vector<Argument> arguments;
    read_section(command, document, pedantic, arguments);
    return arguments;
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", printable(path), error.what());
  }
}

}  // namespace softdpa::doca::argp
