#pragma once

#include <list>

#include "doca/comch/data_path.h"

namespace softdpa::doca {

/// A consumer on a connection: one receive queue, shared by a channel from each producer.
class ConnectedConsumer final : public Consumer {
 public:
  explicit ConnectedConsumer(ComchConnection& connection);

  Status receive(ReceiveTask& task) override;

 private:
  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  void arm() override { queues_->cq.arm(); }

  void accept(std::unique_ptr<nic::CmId> request);
  void take_completions();

  Attachment attachment_;
  std::optional<DataQueues<ReceiveTask>> queues_;
  std::optional<nic::HostRq> receives_;
  std::mutex producers_mutex_;  ///< The hub's thread adds them.
  std::list<Channel> producers_;
  std::optional<Service> service_;
};

}  // namespace softdpa::doca
