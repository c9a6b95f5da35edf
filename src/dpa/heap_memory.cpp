#include "dpa/heap_memory.h"

#include "dpa/diagnosis.h"

namespace softdpa::dpa {

u8* HeapMemory::reach(u64 address, u64 length, bool writing) {
  const engine::Access access = writing ? engine::Access::write : engine::Access::read;
  if (writing) process_->sources().on_nic_write({address, length});
  if (process_->memory().allows(address, length, access)) return process_->memory().host(address);
  process_->machine().environment.findings.raise(
      diagnose_access(*process_, {address, length}, access, "the NIC"));
  return nullptr;
}

}  // namespace softdpa::dpa
