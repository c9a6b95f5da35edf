#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "base/host_call.h"
#include "base/types.h"

namespace softdpa::dpa {

class Activation;

/// For a handle that serves one kernel, because on a card its calls take no lock. A DPA thread is
/// one kernel, and so is one rank of a function, however often it is launched. RPCs do not count,
/// since programs set up with them. The handle's owner serialises the calls.
class SoleUser {
 public:
  /// Raises shared-handle, once, when a second kernel comes.
  void note(const Activation& caller, const char* kind);

 private:
  /// The function, whether it runs as a thread, and the thread's ID or the rank.
  std::optional<std::tuple<const void*, bool, u32>> first_;
  std::string first_name_;
  HostCall first_origin_;
  bool reported_ = false;
};

}  // namespace softdpa::dpa
