#pragma once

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
