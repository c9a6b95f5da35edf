#include "base/settings.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "base/status.h"
#include "base/text.h"

namespace softdpa {
namespace {

constexpr std::string_view variable_prefix = "SOFTDPA_";

bool parse_flag(std::string_view text, bool& into) {
  const std::string word = to_lower(trim(text));
  const bool on = word == "1" || word == "on" || word == "true" || word == "yes";
  const bool off = word == "0" || word == "off" || word == "false" || word == "no";
  if (on || off) into = on;
  return on || off;
}

bool parse_count(std::string_view text, u64 min, u64 max, u64& into) {
  const std::optional<u64> value = parse_size(text);
  if (!value || *value < min || *value > max) return false;
  into = *value;
  return true;
}

bool parse_real(std::string_view text, double min, double max, double& into) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !(value >= min && value <= max)) return false;
  into = value;
  return true;
}

bool parse_choice(std::string_view text, std::string_view choices, std::string& into) {
  const std::string word = to_lower(trim(text));
  if (std::ranges::count(split(choices, "|"), word) == 0) return false;
  into = word;
  return true;
}

std::string describe_count(u64 value) {
  for (const auto& [unit, suffix] : {std::pair{GiB, "G"}, {MiB, "M"}}) {
    if (value != 0 && value % unit == 0) return fmt::format("{}{}", value / unit, suffix);
  }
  return std::to_string(value);
}

std::vector<SettingInfo> make_setting_table() {
#define PARSER(call) [](Settings& into, std::string_view text) { return call; }
#define FLAG(key, initial, help) \
  {#key, help, "on or off", (initial) ? "on" : "off", PARSER(parse_flag(text, into.key))},
#define COUNT(key, initial, min, max, help)                                                 \
  {#key, help, describe_count(min) + " to " + describe_count(max), describe_count(initial), \
   PARSER(parse_count(text, min, max, into.key))},
#define REAL(key, initial, min, max, help)                                    \
  {#key, help, fmt::format("{} to {}", min, max), fmt::format("{}", initial), \
   PARSER(parse_real(text, min, max, into.key))},
#define TEXT(key, initial, help) {#key, help, "text", initial, PARSER((into.key = text, true))},
#define PATH(key, help) {#key, help, "a path", "", PARSER((into.key = text, true)), true},
#define CHOICE(key, choices, help) \
  {#key, help, choices, Settings().key, PARSER(parse_choice(text, choices, into.key))},
  return {
#include "base/settings.def"
  };
#undef PARSER
#undef FLAG
#undef COUNT
#undef REAL
#undef TEXT
#undef PATH
#undef CHOICE
}

void assign_setting(Settings& settings, const SettingInfo& info, std::string_view spelling,
                    std::string_view value) {
  if (!info.parse(settings, value)) {
    fail(Status::invalid_value, "{} takes {}, not '{}'", spelling, info.accepted, printable(value));
  }
}

}  // namespace

std::string SettingInfo::variable() const {
  return std::string(variable_prefix) + to_upper(key);
}

std::span<const SettingInfo> all_settings() {
  static const auto* const table = new std::vector(make_setting_table());
  return *table;
}

const SettingInfo& find_setting(std::string_view key) {
  std::string wanted = to_lower(trim(key));
  std::ranges::replace(wanted, '-', '_');
  std::vector<std::string_view> keys;
  for (const SettingInfo& info : all_settings()) {
    if (info.key == wanted) return info;
    keys.push_back(info.key);
  }
  fail(Status::invalid_value, "there is no setting '{}'{}", printable(key),
       suggestion(wanted, keys));
}

void Settings::set(std::string_view key, std::string_view value) {
  assign_setting(*this, find_setting(key), key, value);
}

std::vector<std::string> Settings::read_environment(const char* const* entries) {
  std::vector<std::string> complaints;
  for (; entries != nullptr && *entries != nullptr; ++entries) {
    const std::string_view entry = *entries;
    const size_t equals = entry.find('=');
    if (!entry.starts_with(variable_prefix) || equals >= entry.size() - 1) continue;
    const std::string_view variable = entry.substr(0, equals);
    const SettingInfo* info = nullptr;
    try {
      info = &find_setting(variable.substr(variable_prefix.size()));
    } catch (const Error& error) {
      complaints.push_back(fmt::format("{} is ignored: {}", printable(variable), error.what()));
      continue;
    }
    assign_setting(*this, *info, variable, entry.substr(equals + 1));
  }
  return complaints;
}

Settings settings_of_tool() {
  Settings settings;
  for (const std::string& complaint : settings.read_environment(environ))
    fmt::print(stderr, "softdpa: {}\n", complaint);
  return settings;
}

}  // namespace softdpa
