#pragma once

#include "doca/comch/data_path.h"

namespace softdpa::doca {

/// A producer on a connection, with a channel to each consumer that it has sent to.
class ConnectedProducer final : public Producer {
 public:
  explicit ConnectedProducer(ComchConnection& connection);

  Status send(ProduceTask& task, const Envelope& envelope) override;

 private:
  Status on_start() override;
  void on_stop() override;
  void on_idle() override { queues_.reset(); }
  void poll() override;
  void arm() override { queues_->cq.arm(); }

  /// Null if the consumer is gone.
  Channel* channel_to(u32 consumer);
  void take_completions();

  Attachment attachment_;
  std::optional<DataQueues<ProduceTask>> queues_;
  std::map<u32, Channel> consumers_;
};

}  // namespace softdpa::doca
