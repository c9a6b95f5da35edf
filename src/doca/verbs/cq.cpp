#include "doca/verbs/cq.h"

#include <bit>

namespace softdpa::doca {
namespace {

u32 checked_size(const VerbsCqInit& init) {
  if (init.entry_size != DOCA_VERBS_CQ_ENTRY_SIZE_64)
    fail(Status::not_supported, "completion entries have 64 bytes");
  if (init.size == 0 || init.size > nic::max_completions) {
    fail(Status::invalid_value, "a completion queue has from 1 to {} entries, not {}",
         nic::max_completions, init.size);
  }
  return std::bit_ceil(init.size);
}

}  // namespace

void refuse_datapath(std::string_view queue, bool is_external) {
  fail(Status::invalid_value, "the {} was made {} an external datapath", queue,
       is_external ? "with" : "without");
}

bool is_external(const VerbsQueueInit& init) {
  if (init.external == 0 &&
      (init.memory.entries.umem != nullptr || init.memory.doorbell.umem != nullptr)) {
    fail(Status::invalid_value, "a queue in a umem needs an external datapath");
  }
  return init.external != 0;
}

VerbsCq* VerbsChannel::wait() {
  const Watch watch = blocked_call("waits for an armed CQ to get a completion");
  return events_.pop([](VerbsCq* cq) { ++cq->unacknowledged_; }).value_or(nullptr);
}

void VerbsChannel::destroy() {
  users_.require_none("the completion channel");
  delete this;
}

VerbsCq::VerbsCq(VerbsContext& context, const VerbsCqInit& init)
    : context_(context),
      channel_(live_or_null(init.channel)),
      user_context_(init.user_context),
      size_(checked_size(init)) {
  if (channel_ != nullptr) channel_use_.emplace(channel_->users_, "completion queue");
  nic::CqConfig config{.size = size_, .ignore_overrun = init.ignore_overrun != 0, .sink = this};
  if (!is_external(init)) {
    host_.emplace(context.nic(), config);
    return;
  }
  memory_.emplace(init.memory, u64{size_} * sizeof(nic::Cqe));
  nic::clear_completions({reinterpret_cast<nic::Cqe*>(memory_->bytes().data()), size_});
  config.ring = memory_->entries();
  config.doorbell = memory_->doorbell();
  external_.emplace(context.nic(), config);
}

nic::HostCq& VerbsCq::host() {
  if (!host_) refuse_datapath("completion queue", true);
  return *host_;
}

QueueMemory& VerbsCq::memory() {
  if (!memory_) refuse_datapath("completion queue", false);
  return *memory_;
}

void VerbsCq::arm(bool solicited_only) {
  if (channel_ == nullptr) {
    fail(Status::bad_state,
         "the completion queue has no channel; see doca_verbs_cq_attr_set_comp_channel");
  }
  if (host_) return host_->arm(solicited_only);
  queue().arm(nic::read_counter(memory().doorbell()).value_or(0), solicited_only);
  context_.nic().stop_polling();
}

void VerbsCq::wake() {
  channel_->events_.push(this);
}

void VerbsCq::acknowledge(u32 events) {
  if (events > unacknowledged_)
    fail(Status::invalid_value, "only {} events wait to be acknowledged", unacknowledged_.load());
  unacknowledged_ -= events;
}

void VerbsCq::destroy() {
  users_.require_none("the completion queue");
  if (unacknowledged_ != 0) {
    fail(Status::in_use, "{} events are not acknowledged; call doca_verbs_ack_cq_events first",
         unacknowledged_.load());
  }
  // With no queue pair left, no event can follow.
  if (channel_ != nullptr)
    channel_->events_.withdraw([this](const VerbsCq* cq) { return cq == this; });
  delete this;
}

}  // namespace softdpa::doca
