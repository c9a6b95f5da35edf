// The subcommands. Each returns the exit status.
#pragma once

#include <functional>

#include "options.h"

namespace softdpa::tool {

/// Calls `conclude` once the command has ended, in whatever way.
int run_command(const Options& options, const std::function<void()>& conclude = {});
int profile_command(Options options);
int debug_command(const Options& options);
int explore_command(const Options& options);
int explain_command(const Options& options);
int shell_command(const Options& options);
int enter_command(const Options& options);
int settings_command(const Options& options);
int new_command(const Options& options);
int link_opt_command(const Options& options);
int port_command(const Options& options);

/// Prints why a subcommand failed, and gives the exit status.
int complain(const std::exception& exception);

}  // namespace softdpa::tool
