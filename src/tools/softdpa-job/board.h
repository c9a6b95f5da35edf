#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace softdpa::job {

/// Texts that the ranks of a job leave for each other with their launcher, through PMIx. They
/// outlast the rank, and no call waits for another rank. If the launcher does not answer within
/// half a minute, SIGALRM ends the process.
class Board : Pinned {
 public:
  /// Fails if no launcher can be reached.
  /// It may start the program again, with these arguments.
  explicit Board(char** arguments);
  ~Board();

  u32 rank() const { return rank_; }
  u32 ranks() const { return ranks_; }

  /// A key is posted once.
  void post(const std::string& key, const std::string& text) const;
  std::optional<std::string> read(const std::string& key) const;

 private:
  std::string prefix_;  ///< Several jobs may share a launcher.
  u32 rank_ = 0;
  u32 ranks_ = 0;
};

}  // namespace softdpa::job
