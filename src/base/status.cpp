#include "base/status.h"

#include <cerrno>
#include <system_error>

namespace softdpa {

void vfail(Status status, fmt::string_view format, fmt::format_args args) {
  throw Error(status, fmt::vformat(format, args));
}

void fail_errno(std::string_view what) {
  const int code = errno;
  fail(code == ENOMEM ? Status::no_memory : Status::operating_system, "{}: {}", what,
       std::generic_category().message(code));
}

}  // namespace softdpa
