// What a run shows on stderr: findings, what programs print, and progress.
#pragma once

#include "base/clock.h"
#include "check/reporter.h"
#include "fabric/simulation.h"

namespace softdpa::pcc_tool {

class Console final : public FindingSink, Pinned {
 public:
  /// Reads the SOFTDPA_* variables.
  explicit Console(bool quiet);
  ~Console() override { clear_progress(); }

  void raise(const Finding& finding) override;
  /// The exit status that the findings so far ask for.
  int status() const;

  /// One that hears nothing but findings.
  fabric::Audience silent_audience() { return {settings_, *this}; }
  fabric::Audience audience(const std::string& algorithm, bool traces);

  /// Whether it is time to show progress again. Short runs show none.
  bool progress_is_due();
  void show_progress(const std::string& what, double done);
  void clear_progress();

 private:
  const bool quiet_;
  const bool on_terminal_;
  const Settings settings_;
  check::Reporter reporter_;
  bool found_error_ = false;
  bool progress_shown_ = false;
  const HostClock clock_;
  Nanoseconds began_;
  Nanoseconds next_progress_;
};

}  // namespace softdpa::pcc_tool
