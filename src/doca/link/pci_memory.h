// Memory across the PCI bus. Only its own process ever touches it: the importer sends RDMA reads,
// writes and atomics, in a protection domain that holds nothing else.
#pragma once

#include <list>

#include "doca/link/channel.h"

namespace softdpa::doca {

/// Offers a region for as long as it exists.
class PciExport : Pinned {
 public:
  PciExport(Hub& hub, const nic::Region& region);

  u32 key() const { return key_.key(); }
  const Contact& contact() const { return service_.contact(); }

 private:
  void accept(std::unique_ptr<nic::CmId> request);

  const nic::ProtectionDomain domain_;
  nic::MemoryKey key_;
  nic::HostCq unused_cq_;
  std::list<Channel> importers_;
  Service service_;
};

/// Blocking access to an export. Each call fails with io_failed if that is gone or refuses. Safe
/// from any thread.
class PciImport : Pinned {
 public:
  /// Fails with not_connected if the export is gone.
  PciImport(Hub& hub, const Descriptor& descriptor);

  const Contact& contact() const { return descriptor_.contact; }

  /// For a copy that could not reach the export: raises peer-gone if its process died.
  void report_if_owner_died() { channel_.qp().queue().report_if_peer_died(); }

  void read(u64 address, std::span<u8> into);
  void write(u64 address, std::span<const u8> bytes);
  u64 fetch_add(u64 address, u64 addend);

 private:
  /// To or from the first `size` bytes of `staging_`.
  void perform(nic::WqeOpcode opcode, u64 address, u32 size, u64 operand = 0);
  nic::Completion await_completion();

  const Descriptor descriptor_;
  const nic::ProtectionDomain domain_;
  std::mutex mutex_;
  alignas(u64) std::array<u8, 4 * KiB> staging_{};
  nic::MemoryKey staging_key_;
  std::atomic<u32> wakeups_ = 0;
  Waker waker_;
  nic::HostCq cq_;
  Channel channel_;
};

/// A region of the host's memory that the NIC may read and write for us.
inline nic::Region local_region(const void* start, u64 size) {
  return {.start = nic::Place::of(start), .length = size, .access = nic::access::local_write};
}

}  // namespace softdpa::doca
