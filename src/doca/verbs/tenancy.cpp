#include "doca/verbs/tenancy.h"

namespace softdpa::doca {

void Tenancy::add(const QueueMemory& memory) {
  for (UmemTenants* const tenants : memory.tenants()) {
    if (tenants != nullptr) tenants->add(listener_);
  }
}

u64 Tenancy::work() const {
  const nic::QueuePair::Counts counts = qp_.counts();
  return counts.rung + counts.received;
}

void Tenancy::evicted() {
  const std::lock_guard lock(mutex_);
  if (!first_) first_ = {current_host_call(), work()};
}

void Tenancy::check() {
  const std::lock_guard lock(mutex_);
  if (!first_ || noted_ || work() <= first_->work) return;
  noted_ = true;
  Finding finding{Rule::lifecycle,
                  fmt::format("QP {:#x} went on working after the umem of its queues was destroyed",
                              qp_.number()),
                  {},
                  "keep a umem for as long as its queues are used"};
  findings_.raise(finding.add("destroyed", first_->call).add("created", made_));
}

}  // namespace softdpa::doca
