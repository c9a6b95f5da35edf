#include "runtime/flexio.h"

#include <atomic>

#include "base/status.h"

namespace softdpa::runtime {
namespace {

std::string flexio_version_text(u64 version) {
  return fmt::format("{}.{}.{}", version >> 32, version >> 16 & 0xffff, version & 0xffff);
}

}  // namespace

void set_flexio_version(u64 version, u64 current) {
  static std::atomic<u64> recorded = 0;
  if (version > current) {
    fail(Status::unsupported_version, "version {} is newer than this library's, {}",
         flexio_version_text(version), flexio_version_text(current));
  }
  u64 earlier = 0;
  if (!recorded.compare_exchange_strong(earlier, version) && earlier != version) {
    fail(Status::invalid_value, "version {} was set before", flexio_version_text(earlier));
  }
}

}  // namespace softdpa::runtime
