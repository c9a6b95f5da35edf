#include "doca/memory/mmap.h"

#include <algorithm>

#include "doca/dpa/context.h"

namespace softdpa::doca {
namespace {

constexpr u32 pci_permissions = DOCA_ACCESS_FLAG_PCI_READ_ONLY | DOCA_ACCESS_FLAG_PCI_READ_WRITE;
constexpr u32 rdma_permissions =
    DOCA_ACCESS_FLAG_RDMA_READ | DOCA_ACCESS_FLAG_RDMA_WRITE | DOCA_ACCESS_FLAG_RDMA_ATOMIC;

}  // namespace

// Whoever lets others write may write too (inferred).
u32 access_for(u32 permissions) {
  const auto when = [&](u32 flags, u32 access) { return (permissions & flags) != 0 ? access : 0; };
  return when(DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_PCI_READ_WRITE,
              nic::access::local_write) |
         when(DOCA_ACCESS_FLAG_RDMA_READ, nic::access::remote_read) |
         when(DOCA_ACCESS_FLAG_RDMA_WRITE, nic::access::remote_write | nic::access::local_write) |
         when(DOCA_ACCESS_FLAG_RDMA_ATOMIC, nic::access::remote_atomic | nic::access::local_write);
}

Mmap::Mmap(Hub& hub, Device& device, std::span<const u8> descriptor)
    : started_(true), imported_(true) {
  const Descriptor exported =
      unseal(descriptor, {Descriptor::Kind::pci_mmap, Descriptor::Kind::rdma_mmap});
  devices_.emplace_back(device);
  range_ = exported.range;
  permissions_ = exported.permissions;
  key_ = exported.key;
  if (exported.kind == Descriptor::Kind::pci_mmap)
    pci_import_ = std::make_shared<PciImport>(hub, exported);
}

bool Mmap::has_device(const Device& device) const {
  return std::ranges::any_of(devices_, [&](const Member& member) {
    return &member.device.function() == &device.function();
  });
}

void Mmap::require_configurable() const {
  if (imported_) fail(Status::not_permitted, "an imported mmap cannot be changed");
  if (started_)
    fail(Status::bad_state, "the mmap is started; make this call before doca_mmap_start");
}

void Mmap::require_started() const {
  if (!started_) fail(Status::bad_state, "the mmap is not started; call doca_mmap_start first");
}

void Mmap::add_device(Device& device) {
  require_configurable();
  if (heap_) fail(Status::not_permitted, "a map of the DPA's heap has the device of its context");
  if (has_device(device))
    fail(Status::already_exists, "the mmap already has {}", device.function().name);
  if (devices_.size() == max_devices_) {
    fail(Status::no_memory, "the mmap already has its most devices, {}", max_devices_);
  }
  devices_.emplace_back(device);
}

void Mmap::remove_device(Device& device) {
  require_configurable();
  if (devices_.remove_if([&](const Member& member) { return &member.device == &device; }) == 0) {
    fail(Status::not_found, "{} was not added to the mmap", device.function().name);
  }
}

void Mmap::set_max_devices(u32 count) {
  require_configurable();
  if (count == 0 || count < devices_.size()) {
    fail(Status::invalid_value, "the mmap cannot be limited to {} devices", count);
  }
  max_devices_ = count;
}

void Mmap::set_permissions(u32 flags) {
  require_configurable();
  if (flags >= 2 * DOCA_ACCESS_FLAG_PCI_RELAXED_ORDERING) {
    fail(Status::invalid_value, "{:#x} has bits that are no doca_access_flag", flags);
  }
  permissions_ = flags;
}

void Mmap::set_range(Range range) {
  require_configurable();
  if (range_.size != 0) fail(Status::not_permitted, "the mmap already has its range");
  range.require_memory();
  range_ = range;
}

void Mmap::set_heap_range(const Dpa& context, Range range) {
  auto heap = std::make_shared<dpa::HeapMemory>(context.running());
  set_range(range);
  heap_ = std::move(heap);
  if (!has_device(context.device())) devices_.emplace_back(context.device());
}

void Mmap::set_free_callback(FreeCallback callback) {
  require_configurable();
  free_callback_ = callback;
}

void Mmap::start(Hub& hub) {
  if (imported_) fail(Status::not_permitted, "an imported mmap is started from the outset");
  if (started_) return;
  if (range_.size == 0)
    fail(Status::bad_state, "the mmap has no range; call doca_mmap_set_memrange first");
  if (!devices_.empty()) {
    u16 functions = 0;
    for (const Member& member : devices_) functions |= 1U << member.device.function().vhca_id;
    nic::ProtectionDomain domain = hub.shared_domain();
    if (!heap_) domain.number = nic::KeyTable::domains_on(functions);
    key_ = registration_.emplace(domain, region(access_for(permissions_))).key();
  }
  started_ = true;
}

void Mmap::stop() {
  if (buffers() != 0) {
    fail(Status::not_permitted,
         "{} buffers still point into the mmap; call doca_buf_dec_refcount on each, and let "
         "the tasks that use them end",
         buffers());
  }
  device_side.reset();
  pci_export_.reset();
  pci_descriptor_.reset();
  rdma_descriptor_.reset();
  registration_.reset();
  key_ = 0;
  started_ = false;
}

u32 Mmap::key_on(const Device& device) const {
  if (!started_) fail(Status::not_permitted, "the mmap is not started; call doca_mmap_start first");
  // A heap is every device's that its context was extended to.
  if (!heap_ && !has_device(device)) {
    fail(Status::not_found, "{} was not added to the mmap", device.function().name);
  }
  return key_;
}

void Mmap::require_exportable(const Device& device, u32 permissions, const char* names) const {
  if (imported_) fail(Status::not_permitted, "an imported mmap cannot be exported");
  key_on(device);
  if ((permissions_ & permissions) == 0) {
    fail(Status::not_permitted, "the mmap has none of the permissions {}", names);
  }
}

const SealedDescriptor& Mmap::export_for_pci(Hub& hub, const Device& device) {
  require_exportable(device, pci_permissions, "DOCA_ACCESS_FLAG_PCI_*");
  if (pci_descriptor_) return *pci_descriptor_;
  const bool writable = (permissions_ & DOCA_ACCESS_FLAG_PCI_READ_WRITE) != 0;
  pci_export_ = std::make_unique<PciExport>(
      hub, region(writable ? nic::access::all : nic::access::remote_read));
  return pci_descriptor_.emplace(seal({Descriptor::Kind::pci_mmap, pci_export_->key(), range_,
                                       static_cast<u16>(permissions_), pci_export_->contact()}));
}

const SealedDescriptor& Mmap::export_for_rdma(const Device& device) {
  require_exportable(device, rdma_permissions, "DOCA_ACCESS_FLAG_RDMA_*");
  return rdma_descriptor_.emplace(
      seal({Descriptor::Kind::rdma_mmap, key_, range_, static_cast<u16>(permissions_)}));
}

void Mmap::destroy() {
  stop();
  const FreeCallback callback = free_callback_;
  const Range range = range_;
  delete this;
  if (callback.function != nullptr && range.size != 0)
    callback.function(range.pointer(), range.size, callback.opaque);
}

}  // namespace softdpa::doca
