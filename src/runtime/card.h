#pragma once

#include "card/card.h"
#include "card/home.h"

namespace softdpa::runtime {

/// Both fail with bad_config if the settings are bad.
const card::Card& card();
card::Home& home();

}  // namespace softdpa::runtime
