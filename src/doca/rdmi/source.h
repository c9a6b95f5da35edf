#pragma once

#include <functional>

#include "doca/dpa/completion.h"
#include "doca/verbs/cq.h"

namespace softdpa::doca {

/// The way into a running RDMI object's completion source, of either kind.
class CompletionSource final : nic::CompletionSink, Pinned {
 public:
  CompletionSource(nic::Nic& nic, VerbsCq& cq);
  /// Fails with bad_state unless it is started.
  CompletionSource(nic::Nic& nic, const DpaCompletion& completion);

  /// What a queue pair completes into.
  nic::CompletionQueue& inlet() { return inlet_; }
  /// Null unless it is of that kind.
  const std::shared_ptr<dpa::CompletionContext>& context() const { return context_; }

  /// Appends entries from registered memory, all or none. Returns full, or fails with
  /// invalid_value.
  Status append(u32 domain, u64 address, u32 count, u32 key);
  /// Entries of both origins.
  u64 produced() const { return produced_.load(std::memory_order_relaxed); }

  /// Says, under the NIC's lock, whether an entry from the inlet goes on. By default all do.
  std::function<bool(const nic::Cqe&)> filter;

 private:
  void wake() override {}
  bool take(const nic::Cqe& entry) override;
  bool deliver(nic::Cqe entry);
  u64 room() const;

  nic::Nic& nic_;
  nic::Core& core_ = *nic::Nic::Lock(nic_);  ///< Used only under the lock.
  const std::shared_ptr<dpa::CompletionContext> context_;
  std::optional<Use> context_use_;
  const u32 context_size_ = 0;
  const bool is_polled_by_host_ = false;
  nic::CompletionQueue& target_;
  std::atomic<u64> produced_ = 0;
  nic::CompletionQueue inlet_{nic_, {.sink = this}};
};

}  // namespace softdpa::doca
