#pragma once

#include "doca/log/logging.h"

namespace softdpa::runtime {

doca::Logging& logging();

}  // namespace softdpa::runtime
