#pragma once

#include "card/card.h"
#include "card/home.h"

namespace softdpa::runtime {

/// Both fail with bad_config if the settings are bad, and the first if the stored ones are.
const card::Card& card();
card::Home& home();

}  // namespace softdpa::runtime
