#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/clock.h"

namespace softdpa::check {

/// Measures how long this process's threads were ready to run and got no CPU.
class CpuWait {
 public:
  /// The longest that one of them waited since the last call. Nothing at the first call, and 0 on a
  /// kernel that does not keep the figure.
  std::optional<Nanoseconds> sample();
  void forget() { totals_.reset(); }

 private:
  std::optional<std::map<std::string, Nanoseconds>> totals_;  ///< By thread.
};

}  // namespace softdpa::check
