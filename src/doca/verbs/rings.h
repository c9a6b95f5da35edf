// The queues of an external datapath, whose entries the program or a kernel writes itself.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "doca/users.h"
#include "doca/verbs/attributes.h"
#include "nic/queue_pair.h"

namespace softdpa::doca {

class UmemTenants;

/// The entries of a queue and its doorbell record, which starts at zero.
class QueueMemory : Pinned {
 public:
  /// Fails with invalid_value if a umem is too small, or the place in it is misaligned.
  QueueMemory(const QueuePlacement& placement, u64 bytes);

  nic::Place entries(u64 offset = 0) const {
    return {entries_.start.memory, entries_.start.address + offset};
  }
  nic::Place doorbell() const { return doorbell_.start; }
  /// For the host to write. Fails with invalid_value if the DPA's memory has been freed.
  std::span<u8> bytes() const;
  void clear_doorbell() const;
  /// Of its umems: null where the memory is ours.
  std::array<UmemTenants*, 2> tenants() const {
    return {entries_.tenants.get(), doorbell_.tenants.get()};
  }
  /// Stands in for a card's doorbell register. Nothing reads it.
  u64* doorbell_register() { return doorbell_register_.data(); }

 private:
  struct Part {
    nic::Place start;
    std::shared_ptr<void> keeper;
    std::shared_ptr<UmemTenants> tenants;
  };

  static Part place(const UmemOffset& where, u64 bytes, u64 alignment);

  const u64 size_;
  Part entries_;
  Part doorbell_;
  alignas(8) std::array<u64, 64> doorbell_register_{};
};

struct ReceiveShape {
  /// Fails with invalid_value beyond the NIC's limits.
  ReceiveShape(u32 receives, u32 sges, bool is_linked);

  u64 bytes() const { return u64{entries} * stride; }

  u32 entries;  ///< A power of two, or 0.
  u32 stride;
  bool linked;
};

struct SrqRings : Pinned {
  SrqRings(const nic::ProtectionDomain& domain, const VerbsSrqInit& init);

  const ReceiveShape shape;
  QueueMemory memory;
  nic::ReceiveQueue queue;
};

struct QpRings : Pinned {
  /// The completion queues of `wanted` are the NIC's, whoever reads them.
  QpRings(const nic::ProtectionDomain& domain, VerbsQpInit wanted,
          std::shared_ptr<SrqRings> shared);

  nic::Place receive_ring() const { return memory.entries(); }
  nic::Place send_ring() const { return memory.entries(receive_shape.bytes()); }

  const VerbsQpInit init;
  const std::shared_ptr<SrqRings> srq;
  const ReceiveShape receive_shape;
  const u32 send_blocks;  ///< A power of two, or 0.
  QueueMemory memory;
  std::optional<nic::ReceiveQueue> receives;  ///< Its own.
  nic::QueuePair qp;

 private:
  nic::QpConfig configure(const nic::ProtectionDomain& domain);
};

/// Fails with invalid_value unless it is one of DOCA_VERBS_QP_TYPE_*.
roce::Service service_of(u32 qp_type);

}  // namespace softdpa::doca
