#pragma once

#include "base/environment.h"
#include "dpa/instruments.h"

namespace softdpa::profile {

/// Adds nothing unless the `profile` setting is on, or the threads' counters are to follow the
/// model.
void add_profiler(dpa::Instruments& instruments, const Environment& environment, bool drives_clock);

}  // namespace softdpa::profile
