#include <unistd.h>

#include <cstdio>

#include "base/file.h"
#include "base/status.h"
#include "commands.h"

namespace softdpa::tool {
namespace {

int dispatch(const Options& options) {
  switch (options.action) {
    case Options::Action::run:
      return run_command(options);
    case Options::Action::profile:
      return profile_command(options);
    case Options::Action::debug:
      return debug_command(options);
    case Options::Action::explore:
      return explore_command(options);
    case Options::Action::explain:
      return explain_command(options);
    case Options::Action::shell:
      return shell_command(options);
    case Options::Action::enter:
      return enter_command(options);
    case Options::Action::settings:
      return settings_command(options);
    case Options::Action::new_project:
      return new_command(options);
    case Options::Action::link_opt:
      return link_opt_command(options);
    case Options::Action::port:
      return port_command(options);
    case Options::Action::exit:
      break;
  }
  return options.status;
}

/// Some commands are programs of their own, which keeps this one small and quick to start.
[[noreturn]] void become(std::string_view name, char** arguments) {
  const std::filesystem::path program = installed_prefix() / "bin" / name;
  execv(program.c_str(), arguments);
  fail_errno(program.string());
}

}  // namespace

int complain(const std::exception& exception) {
  std::fprintf(stderr, "softdpa: %s\n", exception.what());
  const auto* error = dynamic_cast<const Error*>(&exception);
  const bool mistake = error != nullptr && (error->status() == Status::invalid_value ||
                                            error->status() == Status::bad_config);
  return mistake ? usage_status : failure_status;
}

}  // namespace softdpa::tool

int main(int argc, char** argv) {
  using namespace softdpa;
  try {
    if (argc > 1 && std::string_view(argv[1]) == "pcc") tool::become("softdpa-pcc", argv + 1);
    for (const std::string_view command : {"card", "sign", "inspect", "doctor"}) {
      if (argc > 1 && argv[1] == command) tool::become("softdpa-admin", argv);
    }
    return tool::dispatch(tool::parse_options(argc, argv));
  } catch (const std::exception& exception) {
    return tool::complain(exception);
  }
}
