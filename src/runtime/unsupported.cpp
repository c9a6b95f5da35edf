#include "runtime/unsupported.h"

#include <cerrno>

#include "runtime/environment.h"

namespace softdpa::runtime {

int unsupported(const char* function) {
  log().write(LogLevel::error, "{}: softdpa's NIC does not have this feature", function);
  return errno = EOPNOTSUPP;
}

}  // namespace softdpa::runtime
