#pragma once

#include <doca_flow.h>

#include <optional>

#include "ether/table.h"

namespace softdpa::doca {

struct FlowPattern {
  doca_flow_match match{};
  std::optional<doca_flow_match> mask;
};

/// The masks and values for an entry of a pipe with this pattern. It takes two to match the ports
/// of both TCP and UDP. Fails with invalid_value on a type that is none.
std::vector<ether::RuleSpec> rules_for(const FlowPattern& pattern, const doca_flow_match& entry);

}  // namespace softdpa::doca
