#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "base/environment.h"
#include "base/status.h"

namespace softdpa::test {

/// An Environment for testing one layer, which keeps the findings.
class TestEnvironment : public FindingSink {
 public:
  void raise(const Finding& finding) override {
    const std::lock_guard lock(mutex_);
    findings_.push_back(finding);
  }

  void count(std::string_view what, u64 amount) override {
    const std::lock_guard lock(mutex_);
    counts_[std::string(what)] += amount;
  }

  /// The sum of the figures whose names hold this text.
  u64 counted(std::string_view part) const {
    const std::lock_guard lock(mutex_);
    u64 sum = 0;
    for (const auto& [name, amount] : counts_)
      sum += name.find(part) != std::string::npos ? amount : 0;
    return sum;
  }

  std::vector<Finding> findings() const {
    const std::lock_guard lock(mutex_);
    return findings_;
  }

  Settings settings;
  HostClock clock;
  Log log;
  const Environment environment{settings, clock, log, *this};

 private:
  mutable std::mutex mutex_;
  std::vector<Finding> findings_;
  std::map<std::string, u64> counts_;
};

/// The message that `body` fails with, or nothing if it succeeds.
template <class Body>
std::string failure_of(Body&& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace softdpa::test
