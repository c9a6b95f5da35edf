// The Ethernet queues of doca-verbs. Each is a raw queue pair with only one of its two queues.
#pragma once

#include "doca/verbs/qp.h"
#include "ether/ethernet.h"

namespace softdpa::doca {
class VerbsEthSq;
class VerbsEthRq;
}  // namespace softdpa::doca

struct doca_verbs_eth_sq : softdpa::Handle<softdpa::doca::VerbsEthSq> {};
struct doca_verbs_eth_rq : softdpa::Handle<softdpa::doca::VerbsEthRq> {};

namespace softdpa::doca {

struct VerbsEthInit : VerbsQueueInit {
  doca_verbs_pd* pd = nullptr;
  doca_verbs_cq* cq = nullptr;
  std::shared_ptr<nic::CompletionQueue> completions;  ///< The DPA's, in place of `cq`.
  const doca_dpa_completion* owner = nullptr;         ///< Of those.
  u32 requests = 0;
  u32 sges = 1;
  u32 user_index = 0;
  std::optional<u16> queue_id;
  u8 timestamps = DOCA_VERBS_TS_SOURCE_DEFAULT;
  u8 ip_checksums = 0;
  u8 transport_checksums = 0;
};

class VerbsEthQueue {
 public:
  VerbsQp& qp() { return *qp_; }

 protected:
  VerbsEthQueue(VerbsContext& context, const VerbsEthInit& init, bool sends);

 private:
  struct Destroy {
    void operator()(VerbsQp* qp) const { qp->destroy(); }
  };

  std::unique_ptr<VerbsQp, Destroy> qp_;
};

class VerbsEthSq final : public doca_verbs_eth_sq, public VerbsEthQueue {
 public:
  VerbsEthSq(VerbsContext& context, const VerbsEthInit& init);

  /// Of every send.
  const nic::EthernetSegment offloads;
};

class VerbsEthRq final : public doca_verbs_eth_rq, public VerbsEthQueue {
 public:
  VerbsEthRq(VerbsContext& context, const VerbsEthInit& init);

 private:
  std::optional<ether::QueueName> name_;
};

/// Whether completions can have this kind of timestamp.
inline bool has_timestamps(u8 source) {
  return source <= DOCA_VERBS_TS_SOURCE_FREE_RUNNING;
}

}  // namespace softdpa::doca

struct doca_verbs_eth_sq_init_attr final : softdpa::Handle<doca_verbs_eth_sq_init_attr>,
                                           softdpa::doca::VerbsEthInit {};
struct doca_verbs_eth_rq_init_attr final : softdpa::Handle<doca_verbs_eth_rq_init_attr>,
                                           softdpa::doca::VerbsEthInit {};
