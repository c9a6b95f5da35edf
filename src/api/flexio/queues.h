#pragma once

#include "dpa/flex/ring_queues.h"
#include "objects.h"

namespace softdpa::flex {
class Cq;
}

struct flexio_cq : softdpa::Handle<softdpa::flex::Cq> {};

namespace softdpa::flex {

class Cq final : public flexio_cq, public Member {
 public:
  Cq(Process& process, const card::Function& function, const flexio_cq_attr& attributes);
  void check_unused() const override;

  dpa::RingCq queue;
};

/// A queue pair, or an Ethernet queue.
class WorkQueue : public Member {
 public:
  struct Layout {
    nic::ProtectionDomain domain;
    nic::QpConfig config;
    std::optional<nic::RqConfig> receives;
  };

  WorkQueue(Process& process, const Layout& layout)
      : Member(process),
        queue_(*process.core(), layout.domain, layout.config, layout.receives),
        completes_into_{layout.config.send_cq, layout.config.receive_cq} {}

  nic::QueuePair& nic_queue() { return queue_.nic_queue(); }
  const card::Function& function() const { return queue_.function(); }
  bool completes_into(u32 cq) const;

 private:
  dpa::RingQp queue_;
  const std::array<const nic::CompletionQueue*, 2> completes_into_;
};

/// 2 to the power `log`. Fails if that is more than `most`.
u32 depth_of(std::string_view what, int log, u32 most);

/// Fails unless it is allocated device memory, aligned as the NIC needs.
nic::Place ring_at(Process& process, std::string_view what, const flexio_qmem& memory, u64 size);

/// Where a queue is made. `context` and `pd` may be null.
nic::ProtectionDomain queue_domain(const Process& process, ibv_context* context, const ibv_pd* pd);

/// Fails unless the process has a CQ of that number on that function.
nic::CompletionQueue* cq_numbered(Process& process, const nic::ProtectionDomain& domain,
                                  u32 number);

}  // namespace softdpa::flex
