#include "runtime/doca_guard.h"

#include "runtime/environment.h"

namespace softdpa::runtime {

doca_error_t traced_result(Status status, const HostCall& call) {
  const doca_error_t code = doca::code_of(status);
  if (log().enabled(LogLevel::trace)) {
    try {
      log().write(LogLevel::trace, "{}: {}", call.function, doca::error_name(code));
    } catch (const std::exception&) {
      refuse_call(call);
    }
  }
  return code;
}

}  // namespace softdpa::runtime
