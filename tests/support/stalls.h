// For tests that link the runtime. They own the monitor's time, so nothing depends on speed.
#pragma once

#include <cstdlib>

#include "runtime/monitor.h"

namespace softdpa::test {

inline constexpr std::chrono::seconds test_stall_time{30};

/// Before the first call of the libraries.
inline void make_stalls_wait_for_tests() {
  setenv("SOFTDPA_STALL_AFTER", std::to_string(test_stall_time.count()).c_str(), 1);
  setenv("SOFTDPA_WATCHDOG", "86400", 0);
  setenv("SOFTDPA_RPC_TIMEOUT", "86400", 0);
}

/// Whatever is stuck by now is reported on return.
inline void let_a_stall_pass() {
  for (int look = 0; look < 5; ++look) runtime::monitor().look(test_stall_time);
}

}  // namespace softdpa::test
