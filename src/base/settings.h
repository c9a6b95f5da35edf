#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa {

/// One member for each row of settings.def.
struct Settings {
#define FLAG(key, initial, help) bool key = initial;
#define COUNT(key, initial, min, max, help) u64 key = initial;
#define REAL(key, initial, min, max, help) double key = initial;
#define TEXT(key, initial, help) std::string key{initial};
#define PATH(key, help) std::string key;
#define CHOICE(key, choices, help) std::string key{first_choice(choices)};
#include "base/settings.def"
#undef FLAG
#undef COUNT
#undef REAL
#undef TEXT
#undef PATH
#undef CHOICE

  /// Fails with invalid_value on an unknown key, suggesting a near one, or on a bad value.
  void set(std::string_view key, std::string_view value);

  /// Applies the SOFTDPA_* entries of an `environ` array; an empty one counts as unset. Fails on a
  /// bad value. Returns a complaint for each variable that is no setting.
  std::vector<std::string> read_environment(const char* const* entries);

 private:
  static constexpr std::string_view first_choice(std::string_view choices) {
    return choices.substr(0, choices.find('|'));
  }
};

/// Those of this process's environment. The complaints go to stderr.
Settings settings_of_tool();

struct SettingInfo {
  std::string_view key;
  std::string_view help;
  std::string accepted;  ///< The values that it takes, in words.
  std::string initial;
  bool (*parse)(Settings& into, std::string_view value);
  bool is_path = false;

  /// The name of its environment variable.
  std::string variable() const;
};

std::span<const SettingInfo> all_settings();

/// Ignores letter case, and takes `-` for `_`. Fails as Settings::set does.
const SettingInfo& find_setting(std::string_view key);

}  // namespace softdpa
