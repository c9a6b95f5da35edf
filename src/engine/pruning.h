#pragma once

#include "engine/stretch.h"

namespace softdpa::engine {

/// Removes the nodes that nothing needs and the extensions whose upper half nothing reads, leaves
/// to the exits what only they need, and joins a load, an operator and a store into an update.
void prune(Stretch& stretch);

}  // namespace softdpa::engine
