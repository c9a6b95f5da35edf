#include "runtime/card.h"

#include "runtime/environment.h"

namespace softdpa::runtime {

const card::Card& card() {
  static const auto* const instance = new card::Card(environment().settings, home());
  return *instance;
}

card::Home& home() {
  static auto* const instance = new card::Home(environment().settings);
  return *instance;
}

}  // namespace softdpa::runtime
