#pragma once

#include <map>

#include "options.h"
#include "trial.h"

namespace softdpa::tool {

/// What the runs of `softdpa explore` have come to so far.
class Exploration {
 public:
  explicit Exploration(const Options& options) : options_(options) {}

  void add(Verdict verdict);
  bool has_failures() const { return failed_ != 0; }

  /// One line, without its end.
  std::string progress_bar() const;
  /// Each kind of failure with the command that replays it, and then the counts.
  std::string summary(double timeout) const;

 private:
  struct Group {
    Verdict example;  ///< The lowest seed, among those that repeat if any does.
    std::vector<u64> seeds;
  };

  std::string replay_command(const Verdict& verdict, double timeout) const;

  const Options& options_;
  std::map<std::string, Group> groups_;
  u64 finished_ = 0;
  u64 failed_ = 0;
  u64 unrepeatable_ = 0;
};

}  // namespace softdpa::tool
