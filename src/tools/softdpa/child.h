// Runs the user's command as if we were not there. It stays in our process group, so the terminal
// is its own to read and Ctrl-C reaches it directly. Signals that are sent to us are passed on.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/types.h"

namespace softdpa::tool {

/// Replaces this process by `command`, or says why not and exits with 126 or 127.
[[noreturn]] void execute(const std::vector<std::string>& command);

/// Parents come before their children.
std::vector<pid_t> descendants_of(pid_t root);

/// The signals that a Child passes on.
sigset_t forwarded_signals();

/// A process has one at a time. It is killed if we are.
class Child : Pinned {
 public:
  enum class Kind {
    command,
    /// It starts the command as its only child and waits for it. It gets the forwarded signals
    /// blocked, and they go to that child, which must unblock them.
    wrapper,
  };

  Child(const std::vector<std::string>& command, Kind kind);

  /// Its status as a shell gives it, or nothing if `deadline`, on the HostClock, came first.
  std::optional<int> wait(std::optional<Nanoseconds> deadline = {});

  /// Ends it and all that it started, orphans too: by SIGTERM, and a moment later by SIGKILL.
  void end_all();

  /// Whether we have been sent a signal that asks a process to end.
  bool was_told_to_end() const { return told_to_end_; }

  /// If Ctrl-C ended it, ends us likewise, so that a calling script stops too.
  void share_interruption() const;

 private:
  /// False once we have no children.
  bool reap();
  void forward(int signal);

  Kind kind_;
  sigset_t awaited_;
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
  bool told_to_end_ = false;
};

}  // namespace softdpa::tool
