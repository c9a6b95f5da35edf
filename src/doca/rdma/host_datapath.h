#pragma once

#include <deque>

#include "doca/rdma/datapath.h"
#include "doca/rdma/tasks.h"
#include "nic/host_queues.h"

namespace softdpa::doca {

class Rdma;

/// The queues of a context whose work is tasks. Each task has a completion of its own, and all
/// completions come through one queue.
class HostDatapath final : public RdmaDatapath, private nic::CompletionSink {
 public:
  explicit HostDatapath(Rdma& rdma) : rdma_(rdma) {}

  void start(const nic::ProtectionDomain& domain, const RdmaProperties& properties) override;
  void stop() override;
  nic::QueuePair& open(u32 id) override;
  void close(u32 id) override;

  /// Both give ok or full.
  Status post(RdmaTask& task, u32 id, const nic::SendRequest& request);
  Status post_receive(RdmaTask& task, std::span<const nic::Sge> sges);

  /// Takes some completions from the NIC, for finish_tasks(). Returns whether more may be waiting.
  bool fetch();
  void finish_tasks();
  /// Once there is no connection.
  void fail_receives();
  void arm() { completions_->arm(); }

 private:
  void wake() override;

  Rdma& rdma_;
  std::optional<nic::HostCq> completions_;
  std::optional<nic::HostRq> receives_;
  std::vector<std::unique_ptr<nic::HostQp>> qps_;
  std::deque<RdmaTask*> posted_receives_;
  std::array<nic::Completion, 32> fetched_;
  u32 fetched_count_ = 0;
  std::optional<Watch> watch_;
};

}  // namespace softdpa::doca
