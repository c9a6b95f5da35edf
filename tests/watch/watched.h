#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/subprocess.h"
#include "base/text.h"
#include "support/paths.h"

namespace softdpa::test {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A loaded machine is no stall.
inline Words under_softdpa(const Words& options, const Words& command) {
  return Words{in_prefix("bin/softdpa"), "run", "--set", "stall_after=1000"} + options +
         Words{"--"} + command;
}

inline std::filesystem::path watched_source() {
  return in_source("tests/watch/program/device.c");
}

/// The number of the line of device code that is marked @`mark`.
inline size_t marked_line(const std::string& mark) {
  const std::string text = read_file(watched_source());
  return std::ranges::count(text.substr(0, text.find("@" + mark + " ")), '\n') + 1;
}

}  // namespace softdpa::test
