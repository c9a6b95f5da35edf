// One run of `softdpa explore`.
#pragma once

#include "base/subprocess.h"

namespace softdpa::tool {

struct Verdict {
  u64 seed = 0;
  int status = 0;
  /// What went wrong, in words that are the same for each seed that fails alike. Empty for a pass.
  std::string failure;
  bool may_not_repeat = false;
  std::string output;  ///< The end of what it printed.
  std::string report;  ///< Its findings as JSON Lines, each with its seed.
};

class Trial : Pinned {
 public:
  /// Starts `command` under `softdpa run`. Unless `home` is empty, the run gets a copy of it, so
  /// that it has the card's settings and meets no other run.
  Trial(u64 seed, const std::vector<std::string>& command, const std::filesystem::path& home);

  pid_t pid() const { return process_.pid(); }
  /// Waits for its end.
  Verdict finish();

 private:
  Command prepare(const std::vector<std::string>& command, const std::filesystem::path& home) const;

  const u64 seed_;
  const TempDir folder_;
  Subprocess process_;
};

}  // namespace softdpa::tool
