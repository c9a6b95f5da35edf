// What mlxconfig sets.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/types.h"

namespace softdpa::card {

struct FirmwareSetting {
  struct Choice {
    std::string_view name;
    u64 value;
  };

  std::string_view name;
  u64 initial;
  std::span<const Choice> choices;  ///< If there are none, it is a number up to 255.
  bool has_effect = true;

  /// Such as "True(1)".
  std::string shown(u64 value) const;
  /// From a number or a choice's name. Fails with invalid_value.
  u64 parse(std::string_view text) const;
};

std::span<const FirmwareSetting> firmware_settings();

/// Ignores letter case. Null if there is none.
const FirmwareSetting* find_firmware_setting(std::string_view name);
/// "; did you mean 'X'?", or nothing.
std::string suggest_firmware_setting(std::string_view name);

}  // namespace softdpa::card
