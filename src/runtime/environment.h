// The globals of a process. Each is made on first use and never destroyed, because the
// application's threads, and ours, may still be using them while it exits.
#pragma once

#include "base/environment.h"

namespace softdpa::runtime {

Log& log();
FindingSink& findings();

/// Fails with bad_config if a SOFTDPA_* variable has a bad value.
const Environment& environment();

/// Has `explain` called, on a thread of ours, when the `timeout` setting is about to end the
/// process. It raises findings about whatever is still waiting. It is kept for good, and must not
/// throw.
void on_timeout(std::function<void()> explain);

}  // namespace softdpa::runtime
