#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/subprocess.h"
#include "base/text.h"
#include "support/paths.h"

namespace softdpa::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

/// softdpa OPTIONS -- COMMAND
inline Outcome run_softdpa(Words options, const Words& command) {
  options.insert(options.begin(), in_prefix("bin/softdpa"));
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return run({options});
}

/// The same, for a case of program/host.c.
inline Outcome run_case(const Words& options, Words arguments) {
  arguments.insert(arguments.begin(), SEEDS_PROGRAM);
  return run_softdpa(options, arguments);
}

/// "FILE:LINE" of the line that is marked @`mark`.
inline std::string marked(const std::string& mark, const std::string& file = "device.c") {
  const std::string text = read_file(std::filesystem::path(SEEDS_SOURCES) / file);
  const std::string_view before(text.data(), text.find("@" + mark + " "));
  return fmt::format("{}:{}", file, std::ranges::count(before, '\n') + 1);
}

MATCHER(PassesInSilence, "") {
  *result_listener << "status " << arg.status << ", " << arg.out << arg.err;
  return arg.status == 0 && arg.err.empty();
}

}  // namespace softdpa::test
