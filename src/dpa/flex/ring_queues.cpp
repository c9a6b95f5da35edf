#include "dpa/flex/ring_queues.h"

#include "base/survey.h"
#include "nic/nic.h"

namespace softdpa::dpa {

RingCq::RingCq(Process& process, const card::Function& function, nic::CqConfig config,
               std::shared_ptr<EventThread> thread)
    : process_(process),
      config_(config),
      function_(function),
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

void RingCq::arm(u32 consumer) {
  armed_at_.store(consumer, std::memory_order_relaxed);
  queue_.arm(consumer);
}

// How far the program has read shows only in the doorbell record, and in what it last armed with.
void RingCq::look(Survey& survey) {
  const auto stored = [&]<class T>(u64 address, T otherwise) {
    const engine::Memory& memory = process_.memory();
    if (!memory.allows(address, sizeof(T), engine::Access::read)) return otherwise;
    return engine::load_racy<T>(address + memory.bias());
  };
  const u32 freed = swap_big_endian(stored(config_.doorbell.address, u32{0}));
  const u32 armed_at = armed_at_;
  const nic::CompletionQueue::Counts counts = queue_.counts();
  if (!thread_ || counts.broken) return;
  const auto unread_from = [&](u32 consumer) { return (counts.produced - consumer) & 0xffffff; };
  const u64 read = counts.produced - std::min(unread_from(freed), unread_from(armed_at));
  const u64 oldest_end = config_.ring.address + (read % config_.size + 1) * sizeof(nic::Cqe);
  const nic::Cqe oldest{.opcode_and_owner = stored(oldest_end - 1, u8{0})};
  thread_->look_at_source(survey, {this, "CQ", counts.produced, read, counts.armed,
                                   !oldest.is_request(), made_, "flexio_dev_cq_arm"});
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
