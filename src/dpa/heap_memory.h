#pragma once

#include "dpa/process.h"
#include "nic/memory.h"

namespace softdpa::dpa {

/// A process's memory as the NIC sees it. Each access is checked to the byte, like the device's
/// own.
class HeapMemory final : public nic::Memory {
 public:
  explicit HeapMemory(std::shared_ptr<Process> process) : process_(std::move(process)) {}

  Process& process() const { return *process_; }

  u8* reach(u64 address, u64 length, bool writing) override;
  void written() override { process_->machine().scheduler.poke(); }
  void completed(u32 qp, u16 counter) override { process_->sources().finish(qp, counter); }

 private:
  std::shared_ptr<Process> process_;
};

}  // namespace softdpa::dpa
