// Both ends of a connection do the same: writes, reads, atomics and sends, with each byte checked.
#pragma once

#include <rdma/rdma_cma.h>

#include <functional>

#include "base/types.h"

namespace softdpa::test {

/// A loopback endpoint of a synchronous rdma_cm. One that listens takes any port.
rdma_cm_id* make_endpoint(bool listens, u16 port = 0);

/// Connects or accepts, and then runs until a work request fails, calling `after_round` as it goes.
/// Destroys `id`, and returns the rounds done. Fails at a wrong byte, or a minute with no progress.
u64 exchange_traffic(rdma_cm_id* id, bool accepts, const std::function<void()>& after_round);

}  // namespace softdpa::test
