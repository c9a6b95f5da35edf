#pragma once

#include "base/clock.h"
#include "base/finding.h"
#include "base/log.h"
#include "base/settings.h"

namespace softdpa {

class Director;

/// What a layer is given in place of globals. Its members outlive every object that holds it.
struct Environment {
  const Settings& settings;
  const Clock& clock;
  Log& log;
  FindingSink& findings;
  Director* director = nullptr;  ///< In a seeded run, where it is the clock too.
};

}  // namespace softdpa
