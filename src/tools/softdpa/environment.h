#pragma once

#include "base/settings.h"
#include "options.h"

namespace softdpa::tool {

/// Where build scripts expect NVIDIA's SDK.
inline constexpr const char* sdk_places[] = {"/opt/mellanox/doca", "/opt/mellanox/flexio"};

/// Changes this process's environment into the one that the command gets: our folders first on each
/// search path, and the options as SOFTDPA_* variables. Returns the settings that result. Fails if
/// one is wrong, so that this is said once and before anything runs.
Settings prepare_environment(const Options& options);

}  // namespace softdpa::tool
