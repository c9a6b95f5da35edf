// The documents of doca-env and doca-capability-snapshot, in the schemas that NVIDIA publishes for
// them. Fields whose names have "softdpa" in them are ours.
#pragma once

#include <string>

namespace softdpa::caps {

std::string environment_json();
std::string snapshot_json();

}  // namespace softdpa::caps
