#pragma once

#include "fabric/algorithm.h"
#include "options.h"

namespace softdpa::pcc_tool {

/// Compiles or reads the algorithms that the options name, in their order. Their names differ.
std::vector<fabric::Algorithm> load_algorithms(const Options& options);

}  // namespace softdpa::pcc_tool
