// The threads of a DPA process, as gdb and a core file show them.
#pragma once

#include <functional>

#include "dpa/activation.h"
#include "gdb/target.h"

namespace softdpa::debug {

/// A thread that events wake keeps its key from one activation to the next. Any other is known by
/// its activation's address.
using ThreadKey = u64;
ThreadKey key_of(const dpa::Activation& activation);

struct DeviceThread : gdb::Thread {
  ThreadKey key = 0;
  std::shared_ptr<dpa::Activation> activation;  ///< Null while it sleeps.
};

using UseThread = std::function<void(const dpa::HeldThread& thread)>;
/// Calls `use` at a moment when the activation cannot execute.
using Hold = std::function<void(dpa::Activation& activation, const UseThread& use)>;

/// In a stable order, and with no IDs. One that sleeps has no stack, and its pc is
/// engine::exit_address.
std::vector<DeviceThread> list_threads(dpa::Process& process, const Hold& hold);

/// What a Unix program would get for such a fatal error.
gdb::Signal signal_of(Rule rule);

}  // namespace softdpa::debug
