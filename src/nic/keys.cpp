#include "nic/keys.h"

#include "base/status.h"
#include "nic/dma.h"
#include "nic/nic.h"

namespace softdpa::nic {
namespace {

void check_region(const Region& region) {
  const u64 address = region.address.value_or(region.start.address);
  if (address + region.length < address) {
    fail(Status::invalid_value, "{} bytes at {:#x} wrap around the address space", region.length,
         address);
  }
  const bool writing = (region.access & ~access::remote_read) != 0;
  if (region.start.memory == nullptr &&
      !dma::is_mapped(region.start.address, region.length, writing)) {
    fail(Status::bad_address, "cannot register {} bytes at {:#x}: not all are mapped for {}",
         region.length, region.start.address, writing ? "writing" : "reading");
  }
  dma::catch_faults();
}

}  // namespace

MemoryKey::MemoryKey(const ProtectionDomain& domain, const Region& region)
    : nic_(*domain.nic), region_(region) {
  check_region(region);
  key_ = Nic::Control(nic_)->keys.add(domain.number, region);
}

MemoryKey::~MemoryKey() {
  Nic::Lock(nic_)->keys.remove(key_);
}

void MemoryKey::change(const ProtectionDomain& domain, const Region& region) {
  check_region(region);
  Nic::Control(nic_)->keys.change(key_, domain.number, region);
  region_ = region;
}

}  // namespace softdpa::nic
