#include "environment.h"

#include <unistd.h>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "card/card.h"

namespace softdpa::tool {
namespace {

std::string value_of(const std::string& variable) {
  const char* const value = std::getenv(variable.c_str());
  return value == nullptr ? "" : value;
}

/// A search path with `folder` taken out of it, and a colon before each entry that is left.
std::string other_entries(const std::string& variable, const std::string& folder) {
  const std::string value = value_of(variable);
  if (value.empty()) return {};
  std::string entries = ":" + value + ":";
  if (const size_t at = entries.find(":" + folder + ":"); at != std::string::npos) {
    entries.erase(at, folder.size() + 1);
  }
  entries.pop_back();
  return entries;
}

void put_first(const std::string& variable, const std::string& folder) {
  setenv(variable.c_str(), (folder + other_entries(variable, folder)).c_str(), 1);
}

void take_out(const std::string& variable, const std::string& folder) {
  const std::string rest = other_entries(variable, folder);
  if (rest.empty()) {
    unsetenv(variable.c_str());
  } else {
    setenv(variable.c_str(), rest.c_str() + 1, 1);
  }
}

void export_search_paths(const Settings& settings) {
  const std::filesystem::path prefix = installed_prefix();
  if (prefix.string().find(':') != std::string::npos) {
    fail(Status::not_supported, "{} cannot go on a search path, as its name has a colon",
         printable(prefix.string()));
  }
  setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 0);
  put_first("PATH", prefix / "tools");
  put_first("PATH", prefix / "bin");
  put_first("LD_LIBRARY_PATH", prefix / "lib");
  put_first("PKG_CONFIG_PATH", prefix / "lib/pkgconfig");
  (settings.side == "dpu" ? put_first : take_out)("CPATH", prefix / "include/softdpa/dpu");
}

/// The command and its children may change directory.
void make_paths_absolute() {
  for (const SettingInfo& info : all_settings()) {
    const std::string value = value_of(info.variable());
    if (!info.is_path || value.empty()) continue;
    setenv(info.variable().c_str(), std::filesystem::absolute(value).c_str(), 1);
  }
}

}  // namespace

Settings prepare_environment(const Options& options) {
  for (const auto& [key, value] : options.settings) {
    Settings().set(key, value);
    setenv(find_setting(key).variable().c_str(), value.c_str(), 1);
  }
  make_paths_absolute();
  Settings settings;
  settings.read_environment(environ);  // The program itself names any variable that it ignores.
  const card::Card possible(settings);
  export_search_paths(settings);
  return settings;
}

}  // namespace softdpa::tool
