#pragma once

#include "card/execution_units.h"

namespace softdpa::admin {

/// Reads {"eu_groups": [{"name": "rx", "range": "2-10"}]}. A group without an "id" gets 0. Fails
/// with invalid_value, and names the line or the group.
std::vector<card::EuGroup> read_groups_file(const std::string& path);

}  // namespace softdpa::admin
