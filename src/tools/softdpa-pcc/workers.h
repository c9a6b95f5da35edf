#pragma once

#include <functional>
#include <string>

#include "base/subprocess.h"
#include "base/types.h"

namespace softdpa::pcc_tool {

/// Calls `work(n)` for each n below `count`, each in a child process of its own and `width` at a
/// time. `done` gets its status and `out`, in the order in which they end.
void run_in_children(u64 count, u32 width, const std::function<Outcome(u64 n)>& work,
                     const std::function<void(u64 n, const Outcome& outcome)>& done);

}  // namespace softdpa::pcc_tool
