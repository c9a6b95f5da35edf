// Faults that a run injects into library calls, and the choice of a fault by seed. Those of the
// network are in nic/impairment.h.
#pragma once

#include <atomic>

#include "base/finding.h"
#include "base/settings.h"

namespace softdpa {

/// Gives a seed to settings that need one, and turns `fault` into the setting that the seed stands
/// for. Returns that as KEY=VALUE, or nothing if there is no `fault`.
std::string resolve_seed(Settings& settings);

/// Fails the calls that the fail_* settings ask for. Safe from any thread.
class CallFaults {
 public:
  CallFaults(const Settings& settings, FindingSink& findings)
      : settings_(settings), findings_(findings) {}

  bool is_wanted() const { return settings_.fail_allocation != 0 || settings_.fail_firmware != 0; }
  /// Called before a call has done anything, so a failure leaves all as it was.
  void on_call(const HostCall& call);

 private:
  const Settings& settings_;
  FindingSink& findings_;
  std::atomic<u64> allocations_ = 0;
  std::atomic<u64> commands_ = 0;
};

}  // namespace softdpa
