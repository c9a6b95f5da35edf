#pragma once

#include "doca/link/hub.h"

namespace softdpa::runtime {

/// That of nic(), made on first use.
doca::Hub& hub();

}  // namespace softdpa::runtime
