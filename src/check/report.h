// The two forms of a finding: text for people, and JSON Lines for programs (docs/commands.md).
#pragma once

#include <span>
#include <string>

#include "base/finding.h"

namespace softdpa::check {

/// A finding that is ready to be shown: each host call has become a frame, named after the call.
struct Report {
  Level level;
  Finding finding;
};

/// In the order of Rule.
std::span<const std::string_view> rule_names();

/// The lines that follow the first.
std::string body_of(const Finding& finding, bool colour);
std::string to_text(const Report& report, bool colour);
/// Says that the finding came `count` more times.
std::string repeats_to_text(const Report& report, u64 count, bool colour);

std::string to_json_line(const Report& report);
std::string repeats_to_json_line(const Report& report, u64 count);

/// Whether text written to `fd` should be coloured. Honours NO_COLOR and TERM=dumb.
bool wants_colour(int fd);

}  // namespace softdpa::check
