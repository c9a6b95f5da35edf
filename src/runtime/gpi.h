#pragma once

#include "doca/gpi/channel.h"

namespace softdpa::runtime {

doca::GpiPointers& gpi_pointers();

}  // namespace softdpa::runtime
