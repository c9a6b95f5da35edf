// Runs other programs from argument lists, never through a shell.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/file.h"

namespace softdpa {

struct Command {
  std::vector<std::string> arguments;              ///< The first is looked up on PATH.
  std::map<std::string, std::string> environment;  ///< Added to ours.
  std::filesystem::path directory;                 ///< Empty means ours.
  bool capture = true;  ///< Collect its output, and give it no input. Otherwise it shares ours.
};

struct Outcome {
  int status = 0;  ///< As a shell gives it: the exit code, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// A running program. One that was not waited for is killed at the end of the scope.
class Subprocess : Pinned {
 public:
  /// Fails if the program cannot be started.
  explicit Subprocess(const Command& command);
  ~Subprocess();

  pid_t pid() const { return pid_; }
  /// What it has printed so far.
  Outcome output() const;
  Outcome wait();

 private:
  pid_t pid_ = 0;
  Fd out_;
  Fd err_;
};

inline Outcome run(const Command& command) {
  return Subprocess(command).wait();
}

}  // namespace softdpa
