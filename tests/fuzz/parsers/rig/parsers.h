// The parsers that we wrote, in one form for libFuzzer and for the seeded test.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace softdpa::test {

struct FuzzedParser {
  std::string_view name;
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
  /// Returns if the input is accepted, fails with an Error if it is refused, and throws
  /// std::logic_error if what comes out is wrong.
  void (*parse)(std::string_view input);

  bool accepts(std::string_view input) const;
};

std::span<const FuzzedParser> fuzzed_parsers();

}  // namespace softdpa::test
