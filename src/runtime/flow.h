#pragma once

#include "doca/flow/port.h"

namespace softdpa::runtime {

/// Fails with bad_state if it has been started already.
void start_flow(const doca::FlowConfig& config);

/// Both fail with bad_state if it has not.
doca::Flow& flow();
void end_flow();

}  // namespace softdpa::runtime
