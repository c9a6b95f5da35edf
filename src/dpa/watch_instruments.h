// The instruments behind `softdpa run --coverage` and `--trace-functions`.
#pragma once

#include <filesystem>

#include "dpa/instruments.h"

namespace softdpa::dpa {

/// Adds a part to `folder` for each program.
std::unique_ptr<Instrument> make_coverage_instrument(std::filesystem::path folder);
/// Records each call of a device function on its activation's track.
std::unique_ptr<Instrument> make_function_tracer();

}  // namespace softdpa::dpa
