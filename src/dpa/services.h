// The host's side of the device libraries. A call such as doca_dpa_dev_thread_notify is a stub that
// traps here. Images name their services, so a name and its arguments are a stored format.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "dpa/counter.h"

namespace softdpa::dpa {

class Activation;

enum class Ending {
  returned,
  rescheduled,
  retriggered,
  finished,
  cancelled,
  overdue,  ///< It runs on, but whoever waited for it has given up.
};

struct Block {
  std::shared_ptr<Counter> counter;
  Condition condition;
};

struct Reply {
  u64 value = 0;             ///< The new a0.
  bool only_looked = false;  ///< It changed nothing, so a loop around it may be a mere wait.
  bool yields = false;
  bool again = false;  ///< It did nothing, and is to be called again with the same arguments.
  std::optional<Ending> ending;
  /// Sleep until this holds. If it never can, the service is called again, so `value` must be its
  /// first argument.
  std::optional<Block> block;
};

/// May throw a DeviceError.
using Service = Reply (*)(Activation& caller);

/// Null if there is none of that name.
Service find_service(std::string_view name);

}  // namespace softdpa::dpa
