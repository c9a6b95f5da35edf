// A resources file tells each application which EUs and EU groups are meant for it. NVIDIA's
// dpa-resource-mgmt writes them; the layout that we read is inferred, and is in docs/host.md.
#pragma once

#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa::card {

/// IDs, in rising order.
struct Resources {
  std::vector<u32> eus;
  std::vector<u32> eu_groups;
};

/// Those of the application `key`. Fails with not_found if the file has no such application, and
/// with invalid_value if it is malformed.
Resources parse_resources(std::string_view key, std::string_view text);

}  // namespace softdpa::card
