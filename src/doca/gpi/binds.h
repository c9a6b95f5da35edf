#pragma once

#include <optional>
#include <vector>

#include "doca/gpi/attributes.h"
#include "doca/memory/range.h"

namespace softdpa::doca {

struct BoundMemory {
  Range range;
  u32 key = 0;
};

/// A domain's table of memory. An ID may have a local entry, and a remote one for each endpoint.
/// The engines read it as they run, so it is used under the NIC's lock.
class GpiBinds {
 public:
  explicit GpiBinds(const GpiDomainAttributes& limits) : limits_(limits) {}

  /// Returns the lowest ID that had no local entry.
  u16 add_local(const BoundMemory& memory);
  void add_remote(u32 endpoint, u16 id, const BoundMemory& memory);
  void remove(u16 id);

  /// Null if there is no such entry.
  const BoundMemory* local(u16 id) const {
    return id < binds_.size() && binds_[id].local ? &*binds_[id].local : nullptr;
  }
  const BoundMemory* remote(u32 endpoint, u16 id) const {
    if (id >= binds_.size() || endpoint >= binds_[id].remote.size()) return nullptr;
    const std::optional<BoundMemory>& entry = binds_[id].remote[endpoint];
    return entry ? &*entry : nullptr;
  }
  /// Counts work in flight, which keeps the ID from being removed.
  void count_uses(std::optional<u16> id, int change) {
    if (id) binds_[*id].uses += change;
  }

 private:
  struct Bind {
    std::optional<BoundMemory> local;
    std::vector<std::optional<BoundMemory>> remote;
    u64 uses = 0;
  };

  Bind& make_room(u16 id, const BoundMemory& memory);

  const GpiDomainAttributes limits_;
  std::vector<Bind> binds_;
};

}  // namespace softdpa::doca
