#include "doca/dpa/rdma_datapath.h"

namespace softdpa::doca {

u64 DpaRdmaDatapath::device_handle(const Rdma& rdma) {
  const auto* const datapath = dynamic_cast<const DpaRdmaDatapath*>(rdma.attached());
  if (datapath == nullptr || !datapath->handle_) {
    fail(Status::bad_state,
         "the RDMA context is not running on the DPA; call doca_ctx_set_datapath_on_dpa, "
         "doca_rdma_dpa_completion_attach and doca_ctx_start first");
  }
  return datapath->handle_->value();
}

void DpaRdmaDatapath::start(const nic::ProtectionDomain& domain, const RdmaProperties& properties) {
  const Dpa& context = *rdma_.dpa();
  const std::shared_ptr<dpa::Process>& process = context.running();
  queues_ = std::make_shared<dpa::RdmaQueues>(
      process->machine(),
      dpa::RdmaQueues::Config{domain, properties.send_queue_size, properties.receive_queue_size,
                              context.extension(), live(completion_).started_for(*context.core())});
  handle_ = std::make_unique<DeviceHandle>(process, queues_);
  completion_use_.emplace(live(completion_).users(), "running RDMA context");
}

void DpaRdmaDatapath::stop() {
  queues_->completions().let_thread_settle();
  handle_.reset();
  queues_.reset();
  completion_use_.reset();
}

}  // namespace softdpa::doca
