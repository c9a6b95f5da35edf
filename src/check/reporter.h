#pragma once

#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>

#include "base/settings.h"
#include "check/picture.h"
#include "check/sarif.h"
#include "check/suppressions.h"
#include "check/tally.h"

namespace softdpa::check {

/// Shows each finding once: on a stream, in the report files, and in the run's tally. A finding
/// with the rule, the places and, numbers apart, the message of an earlier one is only counted.
class Reporter final : public FindingSink {
 public:
  /// Finds the source line of the call that returns to an address.
  using Locator = std::function<SourceFrame(const void* return_address)>;

  /// `tally` may be null.
  Reporter(const Settings& settings, Locator locator, Tally* tally, int stream = STDERR_FILENO,
           Suppressions suppressions = {});

  void raise(const Finding& finding) override;
  void count(std::string_view what, u64 amount) override;

  /// `listener` hears of each finding that is shown, under our lock and whatever its raiser holds.
  void on_report(void (*listener)(const Report& report)) { listener_ = listener; }

  /// Gives the counts of the repeats since the last call and, outside a run, the summary's figures.
  /// For the end of the process.
  void report_repeats();

  /// Whether a suppression matches. None hides a fatal error.
  bool hides(const Finding& finding);
  /// Turns each host call into a frame.
  void locate(std::vector<Detail>& details);
  /// Prints it, unless it is empty.
  void show(const Picture& picture) const;

  /// Around fork(), so that the child has a free lock and does not count its parent's findings.
  void before_fork() { mutex_.lock(); }
  void after_fork(bool in_child);

 private:
  struct Seen {
    Report report;
    bool hidden = false;
    u64 repeats = 0;
    std::optional<size_t> sarif_index;
  };

  // These need the lock.
  const SourceFrame& caller_of(const HostCall& call);
  void add_frames(std::vector<Detail>& details);
  bool is_suppressed(const Finding& finding);
  void add_to_figure(std::string_view what, u64 amount);

  void print(std::string_view text) const;
  /// Prints why, if `write` fails.
  void try_to(const std::function<void()>& write) const;
  void record(std::string_view line) const;

  bool strict_;
  std::filesystem::path report_file_;
  std::optional<SarifLog> sarif_;
  Locator locate_;
  Tally* tally_;
  int stream_;
  Suppressions suppressions_;
  std::atomic<void (*)(const Report&)> listener_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, Seen> seen_;
  std::map<const void*, SourceFrame> callers_;
  Tally::Figures figures_;  ///< If there is no tally.
};

}  // namespace softdpa::check
