#pragma once

#include <doca_mmap.h>

#include <list>
#include <optional>

#include "doca/device.h"
#include "doca/link/pci_memory.h"
#include "dpa/heap_memory.h"

namespace softdpa::doca {
class Mmap;
}

struct doca_mmap : softdpa::Handle<softdpa::doca::Mmap> {};

namespace softdpa::doca {

class Dpa;

/// From bits of doca_access_flag to the NIC's.
u32 access_for(u32 permissions);

/// A range of the host's memory, of the DPA's heap, or of a peer's memory. One key serves all its
/// devices and every protection domain; an export across the PCI bus has a key of its own.
class Mmap final : public doca_mmap {
 public:
  struct FreeCallback {
    doca_mmap_memrange_free_cb_fn_t* function = nullptr;
    void* opaque = nullptr;
  };

  Mmap() = default;
  /// Imports a map, which is started from the outset.
  Mmap(Hub& hub, Device& device, std::span<const u8> descriptor);

  void add_device(Device& device);
  void remove_device(Device& device);
  void set_max_devices(u32 count);
  void set_permissions(u32 flags);
  void set_range(Range range);
  void set_heap_range(const Dpa& context, Range range);
  void set_free_callback(FreeCallback callback);
  /// Fails unless its settings can be changed.
  void require_configurable() const;

  void start(Hub& hub);
  void stop();
  void destroy();

  void require_started() const;
  const Range& range() const { return range_; }
  u32 permissions() const { return permissions_; }
  u32 max_devices() const { return max_devices_; }

  /// Local and remote alike; for an imported map, the exporter's. It must be started.
  u32 key() const { return key_; }
  /// Fails with not_permitted unless it is started, and with not_found unless it has the device.
  u32 key_on(const Device& device) const;
  bool has_device(const Device& device) const;

  /// The bytes are the map's until it stops.
  const SealedDescriptor& export_for_pci(Hub& hub, const Device& device);
  const SealedDescriptor& export_for_rdma(const Device& device);
  bool is_exported() const { return pci_descriptor_ || rdma_descriptor_; }
  bool is_imported() const { return imported_; }
  /// Null unless it was imported across the PCI bus.
  const std::shared_ptr<PciImport>& pci() const { return pci_import_; }
  /// Null unless it is a map of the DPA's heap.
  const std::shared_ptr<dpa::HeapMemory>& heap() const { return heap_; }

  u32 buffers() const { return buffers_.load(std::memory_order_relaxed); }
  void count_buffers(int change) { buffers_.fetch_add(change, std::memory_order_relaxed); }

  doca_data user_data{};
  /// How windows and device copies reach a map from across the PCI bus.
  std::shared_ptr<dpa::FarMemory> device_side;

 private:
  struct Member {
    explicit Member(Device& added) : device(added) {}
    Device& device;
    Use use{device.users(), "mmap"};
  };

  void require_exportable(const Device& device, u32 permissions, const char* names) const;
  nic::Region region(u32 access) const {
    return {{heap_.get(), range_.address}, range_.size, access};
  }

  std::list<Member> devices_;
  u32 max_devices_ = 16;
  u32 permissions_ = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE;
  Range range_;
  FreeCallback free_callback_;
  bool started_ = false;
  std::atomic<u32> buffers_ = 0;

  std::shared_ptr<dpa::HeapMemory> heap_;
  std::optional<nic::MemoryKey> registration_;
  u32 key_ = 0;

  std::unique_ptr<PciExport> pci_export_;
  std::optional<SealedDescriptor> pci_descriptor_;
  std::optional<SealedDescriptor> rdma_descriptor_;
  bool imported_ = false;
  std::shared_ptr<PciImport> pci_import_;
};

}  // namespace softdpa::doca
