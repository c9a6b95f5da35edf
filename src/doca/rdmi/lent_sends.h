// A connection's send queue, while a poster drives it. The queue pair is the connection's; the
// ring, and where requests complete, come and go with this.
#pragma once

#include "doca/dpa/context.h"
#include "doca/rdmi/commanded_qp.h"
#include "doca/verbs/qp.h"
#include "dpa/verbs_queues.h"

namespace softdpa::doca {

/// For kernels, as a Verbs handle.
class DeviceSends : Pinned {
 public:
  /// Fails as nic::QueuePair::set_sends() does.
  DeviceSends(const Dpa& context, const std::shared_ptr<CommandedQp>& qp,
              nic::CompletionQueue& completions);
  ~DeviceSends();

  u64 handle() const { return handle_->value(); }

 private:
  std::vector<u8> ring_;
  const std::shared_ptr<dpa::VerbsQp> device_ = std::make_shared<dpa::VerbsQp>();
  std::optional<DeviceHandle> handle_;
};

class RdmiPoster;

/// It has one of the two forms.
struct LentSends {
  const RdmiPoster* poster = nullptr;
  std::unique_ptr<DeviceSends> device;
  std::unique_ptr<VerbsQp> host;
};

}  // namespace softdpa::doca
