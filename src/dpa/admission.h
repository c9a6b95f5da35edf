// What the firmware checks before it loads a program.
#pragma once

#include <memory>

#include "card/tenancy.h"
#include "dpa/app.h"

namespace softdpa::dpa {

/// Fails as card::Tenancy does; with driver if DPA_AUTHENTICATION is on and the app is not signed
/// by anyone whom the card trusts; and with invalid_value if it is off and the app is damaged.
std::unique_ptr<card::Tenancy> admit(const App& app, const card::Card& card, card::Home& home,
                                     const card::Function* function);

}  // namespace softdpa::dpa
