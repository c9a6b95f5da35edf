#pragma once

#include "dpa/machine.h"

namespace softdpa::runtime {

/// The child of a fork gets a new one.
dpa::Machine& dpa_machine();
/// Null if nothing has asked for it yet.
dpa::Machine* existing_dpa_machine();

}  // namespace softdpa::runtime
