#include "base/settings.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands.h"

namespace softdpa::tool {
namespace {

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char c : text) {
    if (c == '|') cell += '\\';
    cell += c;
  }
  return cell;
}

void print_markdown() {
  fmt::print("| Key | Values | Default | Meaning |\n|---|---|---|---|\n");
  for (const SettingInfo& info : all_settings()) {
    fmt::print("| `{}` | {} | {} | {} |\n", info.key, table_cell(info.accepted),
               table_cell(info.initial), table_cell(info.help));
  }
}

void print_list() {
  for (const SettingInfo& info : all_settings()) {
    fmt::print("{} ({}): {}", info.key, info.variable(), info.accepted);
    if (!info.initial.empty()) fmt::print("; default {}", info.initial);
    const char* const value = std::getenv(info.variable().c_str());
    if (value != nullptr && *value != '\0') fmt::print("; now {}", printable(value));
    fmt::print("\n    {}\n", info.help);
  }
}

}  // namespace

int settings_command(const Options& options) {
  (options.markdown ? print_markdown : print_list)();
  return 0;
}

}  // namespace softdpa::tool
