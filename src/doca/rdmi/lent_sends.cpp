#include "doca/rdmi/lent_sends.h"

#include <bit>

namespace softdpa::doca {

DeviceSends::DeviceSends(const Dpa& context, const std::shared_ptr<CommandedQp>& qp,
                         nic::CompletionQueue& completions) {
  const u32 blocks = std::bit_ceil(qp->send_depth);
  ring_.resize(size_t{blocks} * nic::block_size);
  const nic::Place ring = nic::Place::of(ring_.data());
  device_->nic_queues = qp;
  device_->owner = context.extension();
  device_->qp = &qp->queue();
  device_->user.emplace();
  device_->sends.emplace(context.core()->machine, "RDMI send", qp->queue(), ring, blocks);
  handle_.emplace(context.running(), device_);
  qp->queue().set_sends(ring, blocks, completions);
}

DeviceSends::~DeviceSends() {
  handle_.reset();
  const std::lock_guard lock(device_->mutex);  // A kernel may be in the middle of a post.
  device_->sends.reset();
  device_->qp->drop_sends();
}

}  // namespace softdpa::doca
