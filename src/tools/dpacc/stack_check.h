#pragma once

#include <vector>

#include "entries.h"

namespace softdpa::dpacc {

/// Warns of each entry with a chain of direct calls that needs more stack than a card has.
void warn_about_stacks(const isa::DeviceElf& elf, const std::vector<Entry>& entries,
                       Runner& runner);

}  // namespace softdpa::dpacc
