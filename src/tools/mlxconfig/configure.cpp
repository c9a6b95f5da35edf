// mlxconfig and mlxfwreset.
#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "card/stored_settings.h"
#include "runtime/card.h"
#include "tools.h"

namespace softdpa::mft {
namespace {

using card::FirmwareSetting;
using card::StoredSettings;
using Changes = std::vector<std::pair<const FirmwareSetting*, u64>>;

constexpr const char* configure_usage =
    R"(usage: mlxconfig [-d DEVICE] [-e] [-y] COMMAND
  q, query [NAME...]    Show the settings for the next boot; with -e, the default and current too
  s, set NAME=VALUE...  Change them. A change is pending until mlxfwreset
  r, reset              Go back to the defaults
  -y                    Do not ask
)";

constexpr const char* reset_usage =
    R"(usage: mlxfwreset -d DEVICE [-y] [-l LEVEL] [-t TYPE] [--sync N] COMMAND
  r, reset  Put mlxconfig's changes in force, and deactivate any PCC process
  q, query  Show what a reset would do
)";

const FirmwareSetting& setting_named(std::string_view name) {
  if (const FirmwareSetting* const setting = card::find_firmware_setting(name)) return *setting;
  fail(Status::invalid_value, "The Device doesn't support {} parameter{}", printable(name),
       card::suggest_firmware_setting(name));
}

Changes parse_changes(std::span<const std::string> words) {
  if (words.empty()) fail(Status::invalid_value, "Nothing to set; give NAME=VALUE");
  Changes changes;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos)
      fail(Status::invalid_value, "'{}' is not NAME=VALUE", printable(word));
    const FirmwareSetting& setting = setting_named(word.substr(0, equals));
    changes.emplace_back(&setting, setting.parse(word.substr(equals + 1)));
  }
  return changes;
}

void print_device(const Arguments& arguments) {
  const std::string name =
      arguments.has("dev") ? arguments.value("dev") : runtime::card().functions()[0].name;
  std::string type(runtime::card().model().product);
  std::erase(type, '-');
  fmt::print("\nDevice #1:\n----------\n\nDevice type:        {}\n", type);
  fmt::print("Name:               {}\n", runtime::card().model().board_id);
  fmt::print("Description:        softdpa's {}\n", runtime::card().model().product);
  fmt::print("Device:             {}\n\n", name);
}

int query(const Arguments& arguments, std::span<const std::string> names) {
  std::vector<const FirmwareSetting*> settings;
  for (const std::string& name : names) settings.push_back(&setting_named(name));
  if (names.empty()) {
    for (const FirmwareSetting& setting : card::firmware_settings()) settings.push_back(&setting);
  }
  const StoredSettings stored(runtime::home());
  const bool verbose = arguments.has("enable_verbosity");
  print_device(arguments);
  fmt::print("{:<52}{}Next Boot\n",
             "Configurations:", verbose ? "Default             Current             " : "");
  for (const FirmwareSetting* const setting : settings) {
    const u64 current = stored.current(setting->name);
    const u64 next = stored.next(setting->name);
    const bool differs = verbose && (next != setting->initial || next != current);
    fmt::print("{:<8}{:<44}", differs ? "*" : "", setting->name);
    if (verbose)
      fmt::print("{:<20}{:<20}", setting->shown(setting->initial), setting->shown(current));
    fmt::print("{}\n", setting->shown(next));
  }
  if (verbose)
    fmt::print("A '*' marks a next value that differs from the default or the current one.\n");
  return 0;
}

int store_changes(const Arguments& arguments, const Changes& changes) {
  const StoredSettings stored(runtime::home());
  print_device(arguments);
  fmt::print("{:<52}{:<20}New\n", "Configurations:", "Next Boot");
  for (const auto& [setting, value] : changes) {
    fmt::print("{:<8}{:<44}{:<20}{}\n", "", setting->name,
               setting->shown(stored.next(setting->name)), setting->shown(value));
  }
  if (!arguments.confirm("\n Apply new Configuration? (y/n) [n] : "))
    fail(Status::not_permitted, "Aborted by user.");
  StoredSettings::update(runtime::home(), [&](StoredSettings& settings) {
    for (const auto& [setting, value] : changes) settings.set_next(setting->name, value);
  });
  fmt::print("Applying... Done!\n");
  for (const auto& [setting, value] : changes) {
    if (!setting->has_effect && value != setting->initial)
      fmt::print("-W- {} is stored, and has no effect in softdpa.\n", setting->name);
  }
  fmt::print("-I- Please run mlxfwreset to load new configurations.\n");
  return 0;
}

}  // namespace

int configure(const Words& words) {
  const Arguments arguments(words, {{"enable_verbosity", "-e"}});
  if (arguments.has("help") || arguments.rest().empty()) {
    std::fputs(configure_usage, arguments.has("help") ? stdout : stderr);
    return arguments.has("help") ? 0 : 2;
  }
  const std::string& command = arguments.rest()[0];
  const auto operands = std::span(arguments.rest()).subspan(1);
  const bool queries = command == "q" || command == "query";
  if (!queries || arguments.has("dev")) arguments.device();
  if (queries) return query(arguments, operands);
  if (command == "s" || command == "set") return store_changes(arguments, parse_changes(operands));
  if ((command != "r" && command != "reset") || !operands.empty())
    fail(Status::invalid_value, "Unknown command '{}'; try --help",
         printable(arguments.rest().back()));
  Changes defaults;
  for (const FirmwareSetting& setting : card::firmware_settings())
    defaults.emplace_back(&setting, setting.initial);
  return store_changes(arguments, defaults);
}

int reset_firmware(const Words& words) {
  const Arguments arguments(words, {{"level", "-l", true},
                                    {"type", "-t", true},
                                    {"sync", "", true},
                                    {"skip_driver", "-s"},
                                    {"skip_fsm_sync", ""}});
  const std::string command = arguments.rest().size() == 1 ? arguments.rest()[0] : "";
  const bool queries = command == "q" || command == "query";
  if (arguments.has("help") || !(queries || command == "r" || command == "reset")) {
    std::fputs(reset_usage, arguments.has("help") ? stdout : stderr);
    return arguments.has("help") ? 0 : 2;
  }
  fmt::print("A reset of {} deactivates PCC processes, and leaves queue pairs alone.\n",
             arguments.device().name);
  const StoredSettings stored(runtime::home());
  for (const FirmwareSetting& setting : card::firmware_settings()) {
    const u64 next = stored.next(setting.name);
    if (next != stored.current(setting.name))
      fmt::print("It sets {} to {}.\n", setting.name, setting.shown(next));
  }
  if (queries) return 0;
  if (!arguments.confirm("Continue with reset?[y/N] "))
    fail(Status::not_permitted, "Aborted by user.");
  StoredSettings::update(runtime::home(), &StoredSettings::reset_card);
  fmt::print("-I- FW was loaded successfully.\n");
  return 0;
}

}  // namespace softdpa::mft
