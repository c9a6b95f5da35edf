// A file of findings to hide (docs/commands.md). Each line is one or more conditions:
//
//   rule=lost-wakeup function=poll_* file=vendor/*.c
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/finding.h"

namespace softdpa::check {

class Suppressions {
 public:
  Suppressions() = default;
  /// `name` is for messages. Fails, naming the line.
  Suppressions(std::string_view bytes, std::string_view name);
  /// An empty path gives none. Fails with bad_config.
  static Suppressions read(const std::string& path);

  /// `places` are all those that the finding names.
  bool match(Rule rule, std::span<const SourceFrame> places) const;

 private:
  /// Shell patterns. An empty one asks for nothing.
  struct Line {
    std::string rule;
    std::string function;
    std::string file;
  };

  static Line parse_line(std::span<const std::string_view> words);

  std::vector<Line> lines_;
};

}  // namespace softdpa::check
