// The NIC's queues on rings that a Flex IO program fills and reads by itself. All that device code
// asks of us is a doorbell, by the queue's number.
#pragma once

#include "dpa/event_thread.h"
#include "dpa/flex/state.h"
#include "nic/queue_pair.h"

namespace softdpa::dpa {

/// Safe from any thread.
class RingCq final : nic::CompletionSink, Pinned {
 public:
  /// `thread` gets its events, and is null if the queue is only polled.
  RingCq(Process& process, const card::Function& function, nic::CqConfig config,
         std::shared_ptr<EventThread> thread);
  ~RingCq();

  const card::Function& function() const { return function_; }
  u32 number() const { return queue_.number(); }
  nic::CompletionQueue& nic_queue() { return queue_; }
  void arm(u32 consumer);

 private:
  void wake() override { thread_->notify(this); }
  nic::CqConfig with_sink(nic::CqConfig config);
  void look(Survey& survey);

  const Process& process_;
  const nic::CqConfig config_;
  const HostCall made_ = current_host_call();
  const card::Function& function_;
  const std::shared_ptr<EventThread> thread_;
  nic::CompletionQueue queue_;
  std::atomic<u32> armed_at_ = 0;
  NumberTable<RingCq*>::Entry entry_;
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

/// An RDMA queue pair, or an Ethernet queue, which has only one of the two rings. Safe from any
/// thread.
class RingQp : Pinned {
 public:
  /// `config.receives` is made from `receives`.
  RingQp(Process& process, const nic::ProtectionDomain& domain, const nic::QpConfig& config,
         const std::optional<nic::RqConfig>& receives);

  const card::Function& function() const { return function_; }
  nic::QueuePair& nic_queue() { return queue_; }
  /// Starts the entries before block `producer`. Their payloads are read during the call, since
  /// programs use a buffer again without waiting for a completion.
  void ring(Activation& caller, u16 producer);

 private:
  nic::QpConfig with_receives(nic::QpConfig config) const;

  const card::Function& function_;
  const HostCall made_ = current_host_call();
  const std::unique_ptr<nic::ReceiveQueue> receives_;
  nic::QueuePair queue_;
  std::optional<NumberTable<RingQp*>::Entry> entry_;  ///< If it can send.
};

}  // namespace softdpa::dpa
