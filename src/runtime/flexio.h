#pragma once

#include "base/types.h"

namespace softdpa::runtime {

/// Records the Flex IO version that the program was written for. Fails if it is newer than
/// `current`, or not the one recorded before.
void set_flexio_version(u64 version, u64 current);

}  // namespace softdpa::runtime
