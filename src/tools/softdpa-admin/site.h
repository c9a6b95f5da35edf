#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include "card/partitions.h"
#include "card/tenancy.h"

namespace softdpa::admin {

/// The settings of our environment, and the home that they name.
struct Site {
  /// Changes what is stored, unless a DPA process lives.
  void change(const card::StoredSettings::Change& edit) {
    card::StoredSettings::update(home, [&](card::StoredSettings& stored) {
      card::require_no_tenants(home);
      edit(stored);
    });
  }

  const Settings settings = settings_of_tool();
  card::Home home{settings};
};

}  // namespace softdpa::admin
