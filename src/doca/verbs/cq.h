#pragma once

#include "doca/verbs/context.h"
#include "nic/event_queue.h"
#include "nic/host_queues.h"

namespace softdpa::doca {
class VerbsChannel;
class VerbsCq;
}  // namespace softdpa::doca

struct doca_verbs_comp_channel : softdpa::Handle<softdpa::doca::VerbsChannel> {};
struct doca_verbs_cq : softdpa::Handle<softdpa::doca::VerbsCq> {};

namespace softdpa::doca {

class VerbsChannel final : public doca_verbs_comp_channel {
 public:
  explicit VerbsChannel(VerbsContext& context)
      : context_use_(context.users(), "completion channel") {}

  int descriptor() const { return events_.fd(); }
  /// Null if the descriptor is non-blocking, or a signal came.
  VerbsCq* wait();
  void destroy();

 private:
  friend class VerbsCq;

  Use context_use_;
  Users users_;
  nic::EventQueue<VerbsCq*> events_;
};

class VerbsCq final : public doca_verbs_cq, private nic::CompletionSink {
 public:
  VerbsCq(VerbsContext& context, const VerbsCqInit& init);

  VerbsContext& context() const { return context_; }
  Users& users() { return users_; }
  void* user_context() const { return user_context_; }
  u32 size() const { return size_; }
  nic::CompletionQueue& queue() { return host_ ? host_->queue() : *external_; }
  bool is_on_host() const { return host_.has_value(); }
  /// Each fails with invalid_value if it is of the other kind.
  nic::HostCq& host();
  QueueMemory& memory();

  void arm(bool solicited_only);
  void acknowledge(u32 events);
  void destroy();

 private:
  friend class VerbsChannel;

  void wake() override;

  VerbsContext& context_;
  Use context_use_{context_.users(), "completion queue"};
  VerbsChannel* const channel_;
  std::optional<Use> channel_use_;
  void* const user_context_;
  const u32 size_;
  Users users_;
  std::atomic<u32> unacknowledged_ = 0;
  std::optional<nic::HostCq> host_;
  std::optional<QueueMemory> memory_;
  std::optional<nic::CompletionQueue> external_;
};

/// Fails with invalid_value, and says how the queue is driven.
[[noreturn]] void refuse_datapath(std::string_view queue, bool is_external);
/// Fails with invalid_value if it has a umem but no external datapath.
bool is_external(const VerbsQueueInit& init);

}  // namespace softdpa::doca
