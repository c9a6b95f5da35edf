#pragma once

#include <chrono>

#include "base/types.h"

namespace softdpa {

using Nanoseconds = std::chrono::nanoseconds;

/// Monotonic time. Injected wherever time matters, so that a test or a simulation can own it.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Nanoseconds now() const = 0;
  /// The time for device code that has executed `instructions` since its engine was entered.
  virtual Nanoseconds after(u64 /*instructions*/) const { return now(); }
};

class HostClock final : public Clock {
 public:
  Nanoseconds now() const override { return std::chrono::steady_clock::now().time_since_epoch(); }
};

}  // namespace softdpa
