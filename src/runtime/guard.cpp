#include "runtime/guard.h"

#include <new>
#include <system_error>

#include "runtime/environment.h"

namespace softdpa::runtime {
namespace {

Status status_of(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return error->status();
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return Status::no_memory;
  if (dynamic_cast<const std::system_error*>(&exception) != nullptr)
    return Status::operating_system;
  return Status::unexpected;
}

void report_refusal(const HostCall& call, Status status, const char* reason) {
  if (status != Status::bad_state && status != Status::in_use) {
    log().write(LogLevel::error, "{}: {}", call.function, reason);
    return;
  }
  Finding finding{Rule::lifecycle, fmt::format("{}: {}", call.function, reason)};
  findings().raise(finding.add("at", call));
}

}  // namespace

Status refuse_call(const HostCall& call) noexcept {
  Status status = Status::unexpected;
  try {
    try {
      throw;
    } catch (const std::exception& exception) {
      status = status_of(exception);
      report_refusal(call, status, exception.what());
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no memory even for the report
  }
  return status;
}

}  // namespace softdpa::runtime
