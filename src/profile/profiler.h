#pragma once

#include "base/environment.h"
#include "dpa/instruments.h"

namespace softdpa::profile {

/// What the `profile` and `clock` settings ask for, or null if that is nothing.
std::unique_ptr<dpa::Instrument> make_profiler(const Environment& environment);

}  // namespace softdpa::profile
