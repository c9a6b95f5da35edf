// How the processes that share a card learn that one of them is in a debugger.
#pragma once

#include "card/home.h"

namespace softdpa::card {

enum class Debugging : u64 { attached, stopped };

/// Says so for as long as the claim lasts. Null if another says so already, or the home is
/// unusable.
std::unique_ptr<Claim> announce(Home& home, Debugging state);
bool is_announced(Home& home, Debugging state);

/// For a thread that asks again and again: it takes no lock, so a fork may come at any moment. It
/// must never be destroyed, since closing the file would end this process's announcement.
class StopProbe : Pinned {
 public:
  explicit StopProbe(Home& home);

  bool is_anyone_stopped() const;

 private:
  Fd file_;  ///< Unless the home is unusable.
};

}  // namespace softdpa::card
