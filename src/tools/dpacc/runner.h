// Runs a build's commands, several at a time, or only prints them.
#pragma once

#include <exception>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "base/finding.h"
#include "base/subprocess.h"
#include "tools.h"

namespace softdpa::dpacc {

/// Thrown in place of dying from a signal, so that temporary files are removed first.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  void end_process() const;

  int signal;
};

class Runner {
 public:
  Runner(bool dry_run, bool verbose);

  bool dry_run() const { return dry_run_; }

  /// In a dry run every command succeeds and prints nothing.
  std::vector<Outcome> run_all(const std::vector<Words>& commands) const;
  Outcome run(const Words& command) const { return run_all({command})[0]; }

  /// Shows what the commands printed, and fails with `failure` unless all succeeded.
  void check(const std::vector<Outcome>& outcomes, std::string_view failure);

  /// What a command wrote. Empty in a dry run.
  std::string read(const std::filesystem::path& path) const;

  /// Prints to stderr, unless the build of another target has already printed the same.
  void show(const std::string& text);
  /// Shows a message in a compiler's form, `file:line: severity: message`.
  void diagnose(const SourceFrame& place, std::string_view severity, std::string_view message);

 private:
  bool dry_run_;
  bool verbose_;
  std::set<std::string> shown_;
};

}  // namespace softdpa::dpacc
