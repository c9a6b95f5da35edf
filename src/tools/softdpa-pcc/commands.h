// The subcommands. Each returns the exit status.
#pragma once

#include "console.h"
#include "options.h"

namespace softdpa::pcc_tool {

int sim_command(const Options& options, Console& console);
int sweep_command(const Options& options, Console& console);

}  // namespace softdpa::pcc_tool
