#pragma once

#include "base/watch.h"
#include "doca/memory/umem.h"
#include "doca/verbs/rings.h"

namespace softdpa::doca {

/// Notes a queue pair that goes on working after the umem of one of its queues has been destroyed.
/// The destruction itself is no mistake: programs that work on a card tear down in that order.
class Tenancy : Pinned {
 public:
  Tenancy(const nic::QueuePair& qp, FindingSink& findings) : qp_(qp), findings_(findings) {}
  ~Tenancy() { check(); }

  void add(const QueueMemory& memory);

 private:
  struct Eviction {
    HostCall call;
    u64 work;
  };

  u64 work() const;
  void evicted();
  void check();

  const nic::QueuePair& qp_;
  FindingSink& findings_;
  const HostCall made_ = current_host_call();

  std::mutex mutex_;
  std::optional<Eviction> first_;
  bool noted_ = false;
  const std::shared_ptr<UmemTenants::Listener> listener_ =
      std::make_shared<UmemTenants::Listener>([this] { evicted(); });
  Watch watch_{[this](Survey& /*survey*/) { check(); }};
};

}  // namespace softdpa::doca
