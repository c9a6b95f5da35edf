#pragma once

#include <csignal>
#include <set>

#include "base/clock.h"
#include "card/home.h"
#include "tools.h"
#include "trace/census.h"

namespace softdpa::watch {

using Census = std::vector<trace::ProcessCensus>;

/// The programs that share our card.
class Programs : Pinned {
 public:
  /// Fails if the card has no DPA, or no such device.
  explicit Programs(const Options& options);

  card::Home& home() { return home_; }

  /// Sorted by ID. A program that does not answer is named on stderr, and is not asked again.
  Census ask(const trace::Errand& errand);
  /// The tool's exit status: 1 if one did not.
  int status() const { return silent_.empty() ? 0 : 1; }

 private:
  const Settings settings_;
  card::Home home_{settings_};
  std::set<pid_t> silent_;
};

/// From its making on, Ctrl-C, SIGTERM and SIGHUP only end its waits.
class Interruption {
 public:
  Interruption();
  /// Says whether one came.
  bool wait(Nanoseconds time) const;

 private:
  sigset_t signals_{};
};

}  // namespace softdpa::watch
