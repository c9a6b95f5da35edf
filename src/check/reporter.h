#pragma once

#include <unistd.h>

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>

#include "base/settings.h"
#include "check/report.h"
#include "check/tally.h"

namespace softdpa::check {

/// Shows each finding once: on a stream, in the report file, and in the run's tally. A finding with
/// the rule, the places and, numbers apart, the message of an earlier one is only counted.
class Reporter final : public FindingSink {
 public:
  /// Finds the source line of the call that returns to an address.
  using Locator = std::function<SourceFrame(const void* return_address)>;

  /// `tally` may be null.
  Reporter(const Settings& settings, Locator locate, Tally* tally, int stream = STDERR_FILENO);

  void raise(const Finding& finding) override;

  /// Gives the counts of the repeats since the last call. For the end of the process.
  void report_repeats();

  /// Around fork(), so that the child has a free lock and does not count its parent's findings.
  void before_fork() { mutex_.lock(); }
  void after_fork(bool in_child);

 private:
  struct Seen {
    Report report;
    u64 repeats = 0;
  };

  Report prepare(const Finding& finding) const;
  void print(std::string_view text) const;
  void record(std::string_view line);

  bool strict_;
  std::filesystem::path report_file_;
  Locator locate_;
  Tally* tally_;
  int stream_;
  std::mutex mutex_;
  std::map<std::string, Seen> seen_;
};

}  // namespace softdpa::check
