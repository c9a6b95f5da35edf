#pragma once

#include <gmock/gmock.h>

#include <thread>

#include "base/subprocess.h"
#include "support/paths.h"

namespace softdpa::test {

using testing::HasSubstr;
using testing::Not;

inline Command softdpa_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), in_prefix("bin/softdpa"));
  return {.arguments = arguments, .environment = {{"RAISE", RAISE_FINDING}}};
}

/// Scripts find the program that raises findings in $RAISE.
inline Outcome softdpa(const std::vector<std::string>& arguments) {
  return run(softdpa_command(arguments));
}

/// Returns the first line that `process` prints.
inline std::string await_line(const Subprocess& process) {
  while (process.output().out.find('\n') == std::string::npos && process.output().err.empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return process.output().out;
}

}  // namespace softdpa::test
