// The globals of a process. Each is made on first use and never destroyed, because the
// application's threads, and ours, may still be using them while it exits.
#pragma once

#include "base/environment.h"

namespace softdpa::check {
class Deadline;
class Reporter;
class Tally;
}  // namespace softdpa::check

namespace softdpa::runtime {

Log& log();
FindingSink& findings();

/// Fails with bad_config if a SOFTDPA_* variable has a bad value.
const Environment& environment();

check::Reporter& reporter();
check::Deadline& deadline();
/// Null outside `softdpa run`.
check::Tally* run_tally();
/// That of the Tally of the `softdpa run` that this process is part of, or empty.
std::string run_address();

}  // namespace softdpa::runtime
