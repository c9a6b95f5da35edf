#pragma once

#include "base/finding.h"

namespace softdpa::ether {

/// Why a frame was lost.
enum class Drop : u8 { no_rule, no_buffer, too_long, too_short, by_rule, link_down, not_captured };

/// For the run's summary.
inline void count_drop(FindingSink& findings, Drop reason) {
  constexpr std::string_view figures[] = {
      "frames dropped, no rule",     "frames dropped, no buffer", "frames dropped, too long",
      "frames dropped, too short",   "frames dropped, by a rule", "frames dropped, link down",
      "frames dropped, not captured"};
  findings.count(figures[static_cast<u8>(reason)], 1);
}

}  // namespace softdpa::ether
