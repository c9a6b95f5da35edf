// From a descriptor that moves data to the one or two requests that do it.
#pragma once

#include "doca/gpi/endpoint.h"

namespace softdpa::doca {

/// Posts the requests and fills in `pending`; only the last asks for a completion. `scratch` is a
/// word for the results of atomics. Fails with invalid_value, having posted nothing, if the
/// descriptor is wrong.
void post_transfer(const GpiDescriptor& descriptor, const GpiBinds& binds, const nic::Sge& scratch,
                   GpiEndpoint& endpoint, GpiPending& pending);

}  // namespace softdpa::doca
