// Keeps the card from being changed under a DPA process.
//
// A process takes a lock, waits for any writer of the settings to finish, and only then reads them.
// A writer looks for such locks while it has its own. So either the writer sees the process and
// gives up, or the process sees what was written.
#pragma once

#include "card/card.h"
#include "card/stored_settings.h"

namespace softdpa::card {

/// A DPA process's hold on the card, which ends with this object or with its host process.
class Tenancy : Pinned {
 public:
  /// `function` is null for a program on EUs that the firmware keeps apart, as PCC's are. Fails
  /// with not_supported if the card has no DPA, and with driver if the function has no EUs.
  Tenancy(const Card& card, Home& home, const Function* function);

  const StoredSettings& stored() const { return stored_; }
  /// Those of the function's partition.
  const ExecutionUnits& eus() const { return eus_; }

 private:
  const std::unique_ptr<Claim> claim_;
  const StoredSettings stored_;
  const ExecutionUnits eus_;
};

/// For a change of the stored settings to call. Fails with in_use while a DPA process lives.
void require_no_tenants(Home& home);

}  // namespace softdpa::card
