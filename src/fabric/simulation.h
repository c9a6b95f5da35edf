#pragma once

#include <functional>

#include "base/finding.h"
#include "base/settings.h"
#include "fabric/algorithm.h"
#include "fabric/results.h"
#include "fabric/scenario.h"

namespace softdpa::fabric {

/// Who runs a simulation, and hears from it.
struct Audience {
  const Settings& settings;
  FindingSink& findings;
  /// What a host's program prints. May be empty, as may the next.
  std::function<void(Picoseconds time, std::string_view host, std::string_view text)> print;
  /// Called often, with the virtual time and the part of the work that is done.
  std::function<void(Picoseconds time, double done)> progress;
  bool traces = false;  ///< Are printed too.
};

/// Fails with driver, after a finding, if a program crashes; and with invalid_value if the scenario
/// gives a parameter a value that the algorithm does not take. Parameters that the algorithm does
/// not have are left out, so that one scenario serves several.
Results simulate(const Scenario& scenario, const Algorithm& algorithm, const Audience& audience);

/// Refuses a parameter of the scenario that none of the algorithms has, and any bad value.
void check_parameters(const Scenario& scenario, std::span<const Algorithm> algorithms,
                      const Audience& audience);

}  // namespace softdpa::fabric
