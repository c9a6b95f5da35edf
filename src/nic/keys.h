#pragma once

#include "card/card.h"
#include "nic/key_table.h"

namespace softdpa::nic {

class Nic;

/// A queue pair can use only the keys of its own domain. Whatever is made in a domain keeps a copy,
/// so this is a plain value; Nic::new_domain() gives one.
struct ProtectionDomain {
  Nic* nic = nullptr;
  const card::Function* function = nullptr;
  u32 number = 0;

  /// For keys that the queue pairs of every domain may use.
  ProtectionDomain shared() const { return {nic, function, KeyTable::any_domain}; }
};

/// Registered memory. One key serves as the local and the remote one, on host and DPA queues alike.
/// Once the destructor returns, the NIC no longer touches the memory.
class MemoryKey : Pinned {
 public:
  /// Fails with bad_address if host memory is not mapped for that access.
  MemoryKey(const ProtectionDomain& domain, const Region& region);
  ~MemoryKey();

  u32 key() const { return key_; }
  const Region& region() const { return region_; }

  /// Keeps the key. If it fails, nothing has changed.
  void change(const ProtectionDomain& domain, const Region& region);

 private:
  Nic& nic_;
  Region region_;
  u32 key_;
};

}  // namespace softdpa::nic
