// How the processes that share a card learn that one of them is in a debugger.
#pragma once

#include "card/home.h"

namespace softdpa::card {

enum class Debugging : u64 { attached, stopped };

/// Says so for as long as the claim lasts. Null if another says so already, or the home is
/// unusable.
std::unique_ptr<Claim> announce(Home& home, Debugging state);
bool is_announced(Home& home, Debugging state);

}  // namespace softdpa::card
