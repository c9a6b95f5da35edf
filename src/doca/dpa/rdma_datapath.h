#pragma once

#include "doca/dpa/completion.h"
#include "doca/rdma/rdma.h"
#include "dpa/rdma_queues.h"

namespace softdpa::doca {

/// The queues of an RDMA context that kernels post to.
class DpaRdmaDatapath final : public RdmaDatapath {
 public:
  DpaRdmaDatapath(const Rdma& rdma, const DpaCompletion& completion)
      : rdma_(rdma), completion_(&completion) {}

  /// Fails with bad_state unless the context is running on the DPA.
  static u64 device_handle(const Rdma& rdma);

  void start(const nic::ProtectionDomain& domain, const RdmaProperties& properties) override;
  void stop() override;
  nic::QueuePair& open(u32 id) override { return queues_->open(id); }
  /// The queue pair stays until its ID is used again, so that a kernel's late post fails as
  /// flushed.
  void close(u32 /*id*/) override {}

 private:
  const Rdma& rdma_;
  const doca_dpa_completion* completion_;
  std::optional<Use> completion_use_;
  std::shared_ptr<dpa::RdmaQueues> queues_;
  std::unique_ptr<DeviceHandle> handle_;
};

}  // namespace softdpa::doca
