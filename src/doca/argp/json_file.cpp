// The keys are long names. They stand in the sections "doca_general_flags" and
// "doca_program_flags", or at the top. Comments are allowed.
#include <nlohmann/json.hpp>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "doca/argp/model.h"

namespace softdpa::doca::argp {
namespace {

using Json = nlohmann::ordered_json;

constexpr int max_json_depth = 16;

/// Refuses a key that an object has twice, of which the library would silently keep one.
Json parse_json(const std::string& text) {
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > max_json_depth) fail(Status::invalid_value, "it is nested too deeply");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed).second) {
      fail(Status::invalid_value, "\"{}\" is given twice", printable(parsed.get<std::string>()));
    }
    return true;
  };
  try {
    return Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail(Status::invalid_value, "{}", printable(message.substr(message.find(' ') + 1)));
  }
}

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
  const std::string text = read_file(path, 16 * MiB);
  try {
    std::vector<Argument> arguments;
    read_section(command, parse_json(text), pedantic, arguments);
    return arguments;
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", printable(path), error.what());
  }
}

}  // namespace softdpa::doca::argp
