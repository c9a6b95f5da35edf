#pragma once

#include "check/monitor.h"

namespace softdpa::runtime {

/// The process's monitor. The first Watch makes it, in a forked child too.
check::Monitor& monitor();

}  // namespace softdpa::runtime
