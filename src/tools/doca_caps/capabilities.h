// What each library says of a device, for doca_caps and doca-capability-snapshot.
#pragma once

#include <doca_dev.h>

#include <span>
#include <string>
#include <variant>
#include <vector>

namespace softdpa::caps {

struct Capability {
  /// Whether it is supported, a limit, or a list.
  using Value = std::variant<bool, uint64_t, std::string>;

  std::string name;
  Value value;
};
using Capabilities = std::vector<Capability>;

struct Library {
  std::string_view name;                       ///< Its pkg-config module, less "doca-".
  Capabilities (*query)(const doca_devinfo*);  ///< Null if it has no capabilities.
};

std::span<const Library> libraries();
/// False if it is later than the release of the sdk setting.
bool is_installed(std::string_view library);

}  // namespace softdpa::caps
