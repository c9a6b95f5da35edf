// The one guard of every C entry point. It records the call for reports, lets no exception out,
// logs why a call was refused, and raises the `lifecycle` note. Each family of libraries wraps it
// once, to map the Status to its own codes.
#pragma once

#include <type_traits>
#include <utility>

#include "base/handle.h"
#include "base/host_call.h"
#include "base/status.h"
#include "runtime/call_hooks.h"

/// As a default argument, this describes the entry point that makes the call, and its caller.
#define SOFTDPA_CALLER ::softdpa::runtime::calling_entry_point()

namespace softdpa::runtime {

/// Behind SOFTDPA_CALLER. GCC names the wrong function if these are inside braces instead.
inline HostCall calling_entry_point(const char* function = __builtin_FUNCTION(),
                                    const void* return_address = __builtin_return_address(0)) {
  return {function, return_address};
}

/// Reports the exception being handled, and gives its status.
Status refuse_call(const HostCall& call) noexcept;

/// Runs `body`, which returns a Status or nothing. A returned Status is an answer, not a mistake,
/// and is passed on in silence.
template <class Body>
Status guard(Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  struct Scope {
    HostCall& current;
    HostCall outer;
    bool is_hooked = false;
    ~Scope() {
      if (is_hooked) leave_call();
      current = outer;
    }
  };
  HostCall& current = current_host_call();
  Scope scope{current, std::exchange(current, call)};
  try {
    if (calls_are_hooked.load(std::memory_order_acquire)) [[unlikely]]
      scope.is_hooked = enter_call(call);
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return Status::ok;
    } else {
      return body();
    }
  } catch (const std::exception&) {  // Not `...`: pthread_cancel must be able to unwind through us.
    return refuse_call(call);
  }
}

}  // namespace softdpa::runtime
