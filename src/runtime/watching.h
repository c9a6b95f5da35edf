// The process's end of `softdpa run --trace` and `--coverage`, of dpa-ps, dpa-statistics and
// doca_dpa_hl_tracer.
#pragma once

#include <string>
#include <string_view>

#include "base/settings.h"
#include "dpa/instruments.h"

namespace softdpa::runtime {

/// Records from now on if the settings ask for a trace.
void start_trace(const Settings& settings);
/// Chooses where the counts go if the settings ask for coverage, so that forked children share it.
void start_coverage(const Settings& settings);

/// Adds those that the settings ask for, for coverage and for calls of device functions.
void add_watch_instruments(dpa::Instruments& instruments);
/// Only the first of those.
void add_coverage_instrument(dpa::Instruments& instruments);

/// Records for the tracer that runs now, if there is one, and for no earlier one.
void seek_tracer();

/// Takes the text of a trace::Errand.
std::string run_watch_errand(std::string_view text);

}  // namespace softdpa::runtime
