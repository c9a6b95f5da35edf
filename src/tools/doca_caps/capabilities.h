// What each library says of a device, for doca_caps and doca-capability-snapshot.
#pragma once

#include <doca_dev.h>

#include <span>
#include <string>
#include <variant>
#include <vector>

namespace softdpa::caps {

struct Capability {
  std::string name;
  std::variant<bool, std::string> value;  ///< Whether it is supported, or a limit.
};
using Capabilities = std::vector<Capability>;

struct Library {
  std::string_view name;                       ///< Its pkg-config module, less "doca-".
  Capabilities (*query)(const doca_devinfo*);  ///< Null if it has no capabilities.
};

std::span<const Library> libraries();

}  // namespace softdpa::caps
