#include "options.h"

#include <CLI/CLI.hpp>

#include "base/text.h"

namespace softdpa::pcc_tool {
namespace {

/// An option that takes one value each time that it is given.
CLI::Option* add_repeated(CLI::App& command, const std::string& name, const std::string& type,
                          const std::string& help,
                          const std::function<void(const std::string&)>& take) {
  return command.add_option_function<std::string>(name, take, help)
      ->type_name(type)
      ->trigger_on_parse();
}

CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& type,
                      const std::string& help, Words& list, const std::string& prefix = {}) {
  return add_repeated(command, name, type, help,
                      [&list, prefix](const std::string& word) { list.push_back(prefix + word); });
}

void add_algorithm_options(CLI::App& command, Options& options) {
  command
      .add_option(
          "algorithms", options.algorithms,
          "C sources, which make one algorithm; folders of them; dpacc archives, as FILE or "
          "FILE:APP; or dcqcn, rtt, timely, hpcc and none. Several are compared")
      ->type_name("ALGORITHM")
      ->required();
  for (CLI::Option* option : {
           add_list(command, "--vs", "A.c,B.c", "One more algorithm to compare", options.rivals),
           add_list(command, "--np", "PROGRAM",
                    "The first algorithm's notification point: a source, folder or archive",
                    options.notification),
           add_list(command, "-I", "FOLDER", "For the compiler", options.compiler_flags, "-I"),
           add_list(command, "-D", "MACRO", "For the compiler", options.compiler_flags, "-D"),
           add_list(command, "--mailbox", "WORD,...",
                    "32-bit words for the first algorithm's mailbox, before any traffic",
                    options.mail),
           add_list(command, "--np-mailbox", "WORD,...", "The same for its notification point",
                    options.notification_mail),
       }) {
    option->group("Algorithm");
  }
}

void add_scenario_options(CLI::App& command, Options& options) {
  const std::string group = "Scenario";
  command.add_option("-s,--scenario", options.scenario, "A YAML file; the other options change it")
      ->type_name("FILE")
      ->group(group);
  for (const ScenarioFlag& flag : scenario_flags()) {
    const std::string key(flag.name);
    const auto assign = [&options, key](const std::string& value) {
      options.assignments.push_back({key, value, "--" + key});
    };
    const std::string help(flag.help);
    CLI::Option* option =
        flag.type.empty() ? command.add_flag_callback(
                                "--" + key, [assign] { assign(""); }, help)
                          : add_repeated(command, "--" + key, std::string(flag.type), help, assign);
    option->group(group);
  }
  const auto add_pair = [&](const std::string& name, const std::string& type,
                            const std::string& prefix, const std::string& help) {
    add_repeated(command, name, type, help, [=, &options](const std::string& pair) {
      const size_t equals = pair.find('=');
      if (equals == std::string::npos || equals == 0) {
        throw CLI::ValidationError(
            fmt::format("{} takes {}, not '{}'", name, type, printable(pair)));
      }
      options.assignments.push_back(
          {prefix + pair.substr(0, equals), pair.substr(equals + 1), name + " " + printable(pair)});
    })->group(group);
  };
  add_pair("--set", "KEY=VALUE", "", "Any key of a scenario, such as switch.ecn_max=400KB");
  add_pair("--param", "NAME=VALUE", "params.", "A parameter of the algorithm, by name or number");
}

CLI::App& add_command(CLI::App& app, Options& options, Options::Action action,
                      const std::string& name, const std::string& help) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([&options, action] { options.action = action; });
  command.add_flag("--json", options.json, "Print one JSON object");
  command.add_flag("-q,--quiet", options.quiet,
                   "Show no progress, and nothing that programs print");
  add_algorithm_options(command, options);
  add_scenario_options(command, options);
  return command;
}

void describe_commands(CLI::App& app, Options& options) {
  app.require_subcommand(0, 1);
  CLI::App& sim = add_command(app, options, Options::Action::sim, "sim",
                              "Run algorithms on a simulated fabric");
  sim.add_option("--html", options.html, "Write a report with charts")->type_name("FILE");
  sim.add_option("--csv", options.csv, "Write a row for each flow; - prints them")
      ->type_name("FILE");
  sim.add_option("--series-csv", options.series_csv, "Write the charts' points")->type_name("FILE");
  sim.add_flag("--trace", options.traces, "Print the programs' trace records too");
  sim.footer("Example: softdpa pcc sim algo.c dcqcn --incast 8 --link 100G --html report.html");

  CLI::App& sweep = add_command(app, options, Options::Action::sweep, "sweep",
                                "Run a grid of parameters and seeds, on all cores or under mpirun");
  add_list(sweep, "--grid", "KEY=A,B,...",
           "An axis: an option below, a key of the scenario or a parameter. 2..8 is a range",
           options.grid);
  sweep.add_option("--seeds", options.seeds, "Seeds 1 to N, or a list such as 3,7 or 10..19")
      ->type_name("N");
  sweep.add_option("-j,--jobs", options.jobs, "Runs at a time; by default, one for each CPU")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  sweep.add_option("--csv", options.csv, "Write the table here, in place of printing it")
      ->type_name("FILE");
  sweep.footer("Example: softdpa pcc sweep dcqcn --grid AI=500,1000 --grid incast=2..8 --seeds 3");
}

}  // namespace

Options parse_options(int argc, char** argv) {
  Options options;
  CLI::App app("Runs congestion-control algorithms in a simulator.", "softdpa pcc");
  describe_commands(app, options);
  try {
    app.parse(argc, argv);
    if (options.action != Options::Action::exit) return options;
    std::cerr << app.help();
    return {.status = usage_status};
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) std::cerr << "softdpa: ";
    return {.status = app.exit(error) == 0 ? 0 : usage_status};
  }
}

}  // namespace softdpa::pcc_tool
