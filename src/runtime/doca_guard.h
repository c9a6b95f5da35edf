// The guard of every doca_* entry point.
#pragma once

#include "doca/error.h"
#include "runtime/guard.h"

namespace softdpa {
namespace runtime {

/// DOCA's code for `status`, which it also writes to the log at level trace.
doca_error_t traced_result(Status status, const HostCall& call);

}  // namespace runtime

/// runtime::guard(), with DOCA's codes.
template <class Body>
doca_error_t guarded(Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  return runtime::traced_result(runtime::guard(std::forward<Body>(body), call), call);
}

/// For the few calls that return a value: what `body` returns, or `refused` if it fails.
template <class T, class Body>
T guarded_value(T refused, Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  runtime::guard([&] { refused = body(); }, call);
  return refused;
}

}  // namespace softdpa
