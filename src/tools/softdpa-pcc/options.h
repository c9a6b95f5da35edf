#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.h"
#include "scenario_flags.h"

namespace softdpa::pcc_tool {

using Words = std::vector<std::string>;

/// As softdpa's own.
inline constexpr int usage_status = 2;
inline constexpr int findings_status = 66;
inline constexpr int failure_status = 125;

struct Options {
  enum class Action { exit, sim, sweep };

  Action action = Action::exit;
  int status = 0;  ///< For Action::exit: help or a mistake has been printed.

  Words algorithms;
  Words rivals;  ///< Each is one more algorithm, its sources joined by commas.
  Words notification;
  Words compiler_flags;
  Words mail;
  Words notification_mail;

  std::string scenario;
  std::vector<Assignment> assignments;

  bool json = false;
  bool quiet = false;
  bool traces = false;
  std::string csv;
  std::string series_csv;
  std::string html;

  Words grid;
  std::string seeds;
  u32 jobs = 0;  ///< 0 for one on each CPU.
};

Options parse_options(int argc, char** argv);

}  // namespace softdpa::pcc_tool
