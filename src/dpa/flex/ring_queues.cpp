#include "dpa/flex/ring_queues.h"

#include "nic/nic.h"

namespace softdpa::dpa {

RingCq::RingCq(Process& process, const card::Function& function, nic::CqConfig config,
               std::shared_ptr<EventThread> thread)
    : function_(function),
      thread_(std::move(thread)),
      queue_(process.machine().nic(), with_sink(config)),
      entry_(process.flex().completion_queues, queue_.number(), this) {
  process.machine().scheduler.poll_when_idle(process.machine().nic_poller);
}

// A handler may have told the host that it is done, and still be about to store to the record.
RingCq::~RingCq() {
  if (thread_) thread_->settle();
}

nic::CqConfig RingCq::with_sink(nic::CqConfig config) {
  if (thread_) config.sink = this;
  return config;
}

RingQp::RingQp(Process& process, const nic::ProtectionDomain& domain, const nic::QpConfig& config,
               const std::optional<nic::RqConfig>& receives)
    : function_(*domain.function),
      receives_(receives ? std::make_unique<nic::ReceiveQueue>(domain, *receives) : nullptr),
      queue_(domain, with_receives(config)) {
  if (config.send_blocks != 0) entry_.emplace(process.flex().send_queues, queue_.number(), this);
}

nic::QpConfig RingQp::with_receives(nic::QpConfig config) const {
  config.receives = receives_.get();
  return config;
}

void RingQp::ring(Activation& caller, u16 producer) {
  if (queue_.ring(producer, nic::Payload::at_doorbell) == Status::ok) return;
  Finding finding{Rule::unflushed_post,
                  fmt::format("{} rings QP {:#x}, which is in reset and takes no work",
                              caller.name(), queue_.number()),
                  {},
                  "take the QP to RTS with flexio_qp_modify before device code posts to it"};
  caller.warn(finding.add("queue made", made_));
}

}  // namespace softdpa::dpa
