#pragma once

#include "base/spool.h"

namespace softdpa::runtime {

/// The folder for this process's parts of `file`. It is that of the run; a program that was started
/// directly gets one of its own, and gathers it when it exits. Call it once for each kind, from
/// one thread at a time.
std::filesystem::path folder_for_parts(std::string_view kind, const std::string& file,
                                       Gather gather);

}  // namespace softdpa::runtime
