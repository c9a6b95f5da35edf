// What `softdpa pcc` runs. It is a program of its own so that softdpa need not load the engines.
#include <cstdio>

#include "commands.h"

int main(int argc, char** argv) {
  using namespace softdpa;
  using namespace softdpa::pcc_tool;
  std::optional<Console> console;
  try {
    const Options options = parse_options(argc, argv);
    if (options.action == Options::Action::exit) return options.status;
    console.emplace(options.quiet);
    return options.action == Options::Action::sim ? sim_command(options, *console)
                                                  : sweep_command(options, *console);
  } catch (const std::exception& exception) {
    if (console) console->clear_progress();
    std::fprintf(stderr, "softdpa: %s\n", exception.what());
    if (console && console->status() != 0) return console->status();
    const auto* error = dynamic_cast<const Error*>(&exception);
    const bool mistake = error != nullptr && (error->status() == Status::invalid_value ||
                                              error->status() == Status::bad_config);
    return mistake ? usage_status : failure_status;
  }
}
