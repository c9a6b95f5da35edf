// The services behind libflexio-dev.
#pragma once

#include "dpa/flex/state.h"
#include "dpa/flex/thread_context.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {

ServiceTable flex_message_services();
ServiceTable flex_queue_services();
ServiceTable flex_thread_services();
ServiceTable flex_window_services();

/// The result of a call that fails with FLEXIO_DEV_STATUS_FAILED, because it names something that
/// is not there. It raises stale-handle, and sets the thread's errno.
Reply refuse_flex_call(const Activation& caller, const std::string& what, std::string advice);

/// Throws a DeviceError in code that DOCA DPA started.
ThreadContext& context_of(const Activation& caller);

}  // namespace softdpa::dpa
