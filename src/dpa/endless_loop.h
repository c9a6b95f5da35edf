#pragma once

#include "dpa/process.h"

namespace softdpa::dpa {

/// Whether the thread comes back to this very state with no call, no look at the clock, and no load
/// but from its own stack. Then nothing can ever end its loop. It runs a copy of the thread, and
/// changes no memory, so the thread must stand still meanwhile.
bool is_in_endless_loop(Process& process, const engine::Hart& thread);

}  // namespace softdpa::dpa
