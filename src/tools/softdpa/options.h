#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace softdpa::tool {

/// Exit statuses of our own. The last three are those of env(1) and timeout(1).
inline constexpr int usage_status = 2;
inline constexpr int findings_status = 66;
inline constexpr int failure_status = 125;
inline constexpr int cannot_execute_status = 126;
inline constexpr int not_found_status = 127;

struct Options {
  enum class Action {
    exit,
    run,
    profile,
    debug,
    explore,
    explain,
    shell,
    enter,
    settings,
    new_project,
    link_opt,
    port
  };

  Action action = Action::exit;
  int status = 0;  ///< For Action::exit: help, the version or a mistake has been printed.
  std::vector<std::pair<std::string, std::string>> settings;  ///< Keys and values, in order.
  std::vector<std::string> command;
  std::optional<bool> job;
  unsigned runs = 100;
  unsigned jobs = 0;
  bool markdown = false;
  int process = 0;
  bool json = false;
  bool all = false;
  std::string project;
  std::string project_kind = "dpa";
  bool remove = false;
  std::string gdb = "gdb-multiarch";
  std::vector<std::string> gdb_commands;
  bool batch = false;
  bool ends_orphans = false;  ///< For the runs of `explore`.

  struct Profile {
    std::string output;
    std::string flame_graph;
    std::string callgrind;
    std::string measure = "cycles";
    unsigned top = 10;
  } profile;

  struct Port {
    std::string device;
    std::optional<std::string> speed;
    std::optional<std::string> queue;
    std::optional<std::string> ecn;
    bool reset = false;
  } port;

  /// Whether the command line gives this setting.
  bool names(std::string_view key) const;
};

Options parse_options(int argc, char** argv);

}  // namespace softdpa::tool
