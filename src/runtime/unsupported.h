// Symbols of rdma-core's libraries that have to exist, because programs bind them all as they load,
// but whose features the NIC does not have. Each fails with EOPNOTSUPP in its own convention, and
// reads no argument, so one signature does for all.
#pragma once

namespace softdpa::runtime {

/// Logs the refusal, sets errno, and returns EOPNOTSUPP.
int unsupported(const char* function);

}  // namespace softdpa::runtime

#define SOFTDPA_UNSUPPORTED(name, type, result)                                \
  extern "C" type unsupported_##name() asm(#name);                             \
  type unsupported_##name() {                                                  \
    [[maybe_unused]] const int error = ::softdpa::runtime::unsupported(#name); \
    return result;                                                             \
  }

#define FAILS_WITH_ERRNO(name) SOFTDPA_UNSUPPORTED(name, int, error)
#define FAILS_WITH_MINUS_ONE(name) SOFTDPA_UNSUPPORTED(name, long, -1)
#define FAILS_WITH_NULL(name) SOFTDPA_UNSUPPORTED(name, void*, nullptr)

/// `result` is 0 for a null pointer, or `error`.
#define OLD_VERSION_FAILS(name, version, result) \
  SOFTDPA_UNSUPPORTED(old_##name, long, result)  \
  asm(".symver old_" #name ", " #name "@" version);
