#include "options.h"

#include <CLI/CLI.hpp>

#include "base/settings.h"
#include "base/status.h"
#include "base/text.h"
#include "base/version.h"

namespace softdpa::tool {
namespace {

/// The settings that `run` has an option for, and what their values are called. Flags have none.
const std::map<std::string_view, std::string> run_options{
    {"address", "IP|auto"},  {"engine", "auto|interpreter|translated"},
    {"pcap", "FILE"},        {"pcap_in", "FILE"},
    {"races", ""},           {"report", "FILE"},
    {"sarif", "FILE"},       {"seed", "N"},
    {"strict", ""},          {"suppressions", "FILE"},
    {"timeout", "SECONDS"},  {"trace", "FILE"},
    {"trace_functions", ""}, {"coverage", "FILE"}};

void add_set_option(CLI::App& command, Options& options) {
  const auto add = [&options](const std::string& pair) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      throw CLI::ValidationError(fmt::format("--set takes KEY=VALUE, not '{}'", printable(pair)));
    }
    options.settings.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  };
  command
      .add_option_function<std::string>("--set", add, "Change a setting; see `softdpa settings`")
      ->type_name("KEY=VALUE")
      ->trigger_on_parse();
}

void add_run_options(CLI::App& command, Options& options) {
  for (const SettingInfo& info : all_settings()) {
    const auto row = run_options.find(info.key);
    if (row == run_options.end()) continue;
    const std::string key(info.key);
    const std::string help(info.help);
    const auto set = [&options, key](const std::string& value) {
      options.settings.emplace_back(key, value);
    };
    std::string option = "--" + key;
    std::ranges::replace(option, '_', '-');
    if (row->second.empty()) {
      command.add_flag_callback(option, [set] { set("on"); }, help)->trigger_on_parse();
    } else {
      command.add_option_function<std::string>(option, set, help)
          ->type_name(row->second)
          ->trigger_on_parse();
    }
  }
}

CLI::App& add_command(CLI::App& app, Options& options, Options::Action action,
                      const std::string& name, const std::string& help) {
  return *app.add_subcommand(name, help)->callback([&options, action] { options.action = action; });
}

void describe_debug_command(CLI::App& app, Options& options) {
  CLI::App& debug = add_command(app, options, Options::Action::debug, "debug",
                                "Run a command, and open gdb on its device code");
  const auto add_setting = [&](const char* name, const char* key, const char* help) {
    return debug.add_option_function<std::string>(
        name,
        [&options, key](const std::string& value) { options.settings.emplace_back(key, value); },
        help);
  };
  add_setting("--at", "debug", "Stop at the first kernel (the default), or error or warning")
      ->check(CLI::IsMember({"kernel", "finding"}));
  add_setting("--app", "debug_app", "Only in this app")->type_name("NAME");
  debug.add_option("--ex", options.gdb_commands, "Have gdb carry this out there; can be repeated")
      ->type_name("COMMAND")
      ->allow_extra_args(false);
  debug.add_flag("--batch", options.batch, "Quit gdb after those");
  debug.add_option("--gdb", options.gdb, "In place of gdb-multiarch")->type_name("PROGRAM");
  add_run_options(debug, options);
  add_set_option(debug, options);
  debug.prefix_command()->footer(
      "Give the command last: softdpa debug [OPTIONS] -- COMMAND [ARGUMENT...]\n"
      "Quitting gdb kills the program; `detach` lets it run on. Exit status: as for `run`.");
}

void describe_setup_commands(CLI::App& app, Options& options) {
  CLI::App& project = add_command(app, options, Options::Action::new_project, "new",
                                  "Write a small project, with a test and a CI workflow");
  project.add_option("NAME", options.project, "Its folder")->required();
  project.add_option("--kind", options.project_kind, "DOCA DPA (the default), Flex IO or PCC")
      ->transform(CLI::IsMember({"dpa", "flexio", "pcc"}, CLI::ignore_case));

  add_command(app, options, Options::Action::link_opt, "link-opt",
              "Link /opt/mellanox to softdpa for all users, where `shell` cannot work")
      .add_flag("--remove", options.remove, "Take the links away again");
}

void describe_port(CLI::App& app, Options& options) {
  CLI::App& port = add_command(app, options, Options::Action::port, "port",
                               "Show or change a port's speed, queue and ECN marking");
  Options::Port& wanted = options.port;
  port.add_option("DEVICE", wanted.device, "By default, those of all ports");
  port.add_option("--speed", wanted.speed, "Bits a second, such as 25G or 100M")->type_name("BITS");
  port.add_option("--queue", wanted.queue, "What can wait in the port's queue")->type_name("BYTES");
  port.add_option("--ecn", wanted.ecn,
                  "off; PERCENT% of all packets; or MIN,MAX,PERCENT% by the bytes in the queue")
      ->type_name("MARKING");
  port.add_flag("--reset", wanted.reset, "Start from the defaults");
  port.footer("A change applies at once, and stays.");
}

void describe_profile(CLI::App& app, Options& options) {
  CLI::App& profile = add_command(app, options, Options::Action::profile, "profile",
                                  "Count what device code does, and estimate its time on a card");
  Options::Profile& wanted = options.profile;
  profile.add_option("-o,--output", wanted.output, "Write the report here, not to stdout")
      ->type_name("FILE");
  profile.add_flag("--json", options.json, "Report everything, as JSON");
  profile.add_option("--flame", wanted.flame_graph, "Also write a flame graph, as SVG")
      ->type_name("FILE");
  profile.add_option("--callgrind", wanted.callgrind, "Also write a file for KCachegrind")
      ->type_name("FILE");
  profile.add_option("--by", wanted.measure, "What orders the rows and sizes the flames")
      ->check(CLI::IsMember({"cycles", "instructions"}));
  profile.add_option("--top", wanted.top, "How many functions and lines to show; 10 by default")
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX));
  add_run_options(profile, options);
  add_set_option(profile, options);
  profile.prefix_command()->footer(
      "Give the command last: softdpa profile [OPTIONS] -- COMMAND [ARGUMENT...]\n"
      "Counts are exact. Cycles are an estimate for a BlueField-3. Exit status: as for run.");
}

void describe_commands(CLI::App& app, Options& options) {
  using Action = Options::Action;
  app.set_version_flag("--version",
                       fmt::format("softdpa {} (DOCA API {})", version(), doca_api_version()));
  app.require_subcommand(0, 1);

  CLI::App& run = add_command(app, options, Action::run, "run",
                              "Run a command and its children on softdpa's libraries");
  add_run_options(run, options);
  run.add_flag_function(
      "--job,!--no-job", [&options](i64 count) { options.job = count > 0; },
      "Under mpirun, whether the ranks end with one summary; all must then be run like this");
  add_set_option(run, options);
  run.add_flag("--end-orphans", options.ends_orphans)->group("");
  run.prefix_command()->footer(
      "Give the command last: softdpa run [OPTIONS] -- COMMAND [ARGUMENT...]\n"
      "Exit status: the command's; 66 if that is 0 and an error was found; 124 on --timeout.");

  describe_profile(app, options);
  describe_debug_command(app, options);

  CLI::App& explore = add_command(app, options, Action::explore, "explore",
                                  "Run a command under many seeds, and group the failures");
  explore.add_option("--runs", options.runs, "How many seeds, from --seed or 1 on; 100 by default")
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX));
  explore.add_option("-j,--jobs", options.jobs, "How many at once; by default one for each CPU")
      ->type_name("N")
      ->check(CLI::Range(1, 1024));
  add_run_options(explore, options);
  add_set_option(explore, options);
  explore.prefix_command()->footer(
      "Give the command last: softdpa explore [OPTIONS] -- COMMAND [ARGUMENT...]\n"
      "A seed fails on an error, a warning, a status other than 0, or the timeout (60 s by "
      "default).\n"
      "Exit status: 66 if any seed failed.");

  CLI::App& explain =
      add_command(app, options, Action::explain, "explain",
                  "Say what a running program, its children and its peers wait for");
  explain.add_option("PID", options.process, "The process")
      ->required()
      ->check(CLI::Range(1, INT_MAX));
  explain.add_flag("--all", options.all, "Show every object, however many");
  explain.add_flag("--json", options.json, "A line of JSON for each process");

  CLI::App& shell = add_command(app, options, Action::shell, "shell",
                                "Start a shell, or a command, that finds softdpa in /opt/mellanox");
  add_set_option(shell, options);
  shell.prefix_command()->footer("Give a command last: softdpa shell [OPTIONS] [-- COMMAND...]");

  describe_setup_commands(app, options);

  CLI::App& settings = add_command(app, options, Action::settings, "settings", "List the settings");
  settings.add_flag("--markdown", options.markdown, "As the table of the manual");

  describe_port(app, options);

  // main() hands these over to other programs.
  app.add_subcommand("pcc", "Simulate congestion-control algorithms");
  app.add_subcommand("card", "Show or change what the card keeps between runs");
  app.add_subcommand("sign", "Sign the apps in a file, for a card with DPA_AUTHENTICATION");
  app.add_subcommand("inspect", "List a file's apps, kernels, signatures and stack needs");
  app.add_subcommand("doctor", "Check the installation, and say how to mend it");

  add_command(app, options, Action::enter, "enter", "What `shell` runs inside its namespace")
      .group("");
}

/// CLI11 leaves us the words from the first that it does not know: a command, or a wrong option.
std::vector<std::string> command_of(const CLI::App& app, char** separator, char** end) {
  std::vector<std::string> words = app.remaining(true);
  if (!words.empty() && words[0].starts_with('-')) {
    throw CLI::ValidationError(fmt::format("there is no option {}", printable(words[0])));
  }
  words.insert(words.end(), words.empty() && separator != end ? separator + 1 : separator, end);
  return words;
}

}  // namespace

bool Options::names(std::string_view key) const {
  return std::ranges::any_of(settings,
                             [&](const auto& pair) { return find_setting(pair.first).key == key; });
}

Options parse_options(int argc, char** argv) {
  Options options;
  CLI::App app("Runs programs for NVIDIA's DPA with no card.", "softdpa");
  describe_commands(app, options);
  try {
    char** const separator = std::find(argv, argv + argc, std::string_view("--"));
    app.parse(static_cast<int>(separator - argv), argv);
    options.command = command_of(app, separator, argv + argc);
    if (options.action == Options::Action::exit) {
      std::cerr << app.help();
      return {.status = usage_status};
    }
    using enum Options::Action;
    const Options::Action action = options.action;
    const std::string name = app.get_subcommands().front()->get_name();
    const bool runs = action == run || action == explore || action == profile || action == debug;
    if (runs && options.command.empty()) {
      throw CLI::ValidationError(
          fmt::format("nothing to run; use softdpa {} [OPTIONS] -- COMMAND", name));
    }
    if (!runs && action != shell && action != enter && !options.command.empty()) {
      throw CLI::ValidationError(
          fmt::format("{} cannot use '{}' after --", name, printable(options.command[0])));
    }
    return options;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) std::cerr << "softdpa: ";
    return {.status = app.exit(error) == 0 ? 0 : usage_status};
  }
}

}  // namespace softdpa::tool
