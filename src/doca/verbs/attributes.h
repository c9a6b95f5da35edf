// What a program says about the objects of doca-verbs, as it said it. The handles in here are
// checked when they are used.
#pragma once

#include <doca_verbs.h>

#include <memory>

#include "base/handle.h"
#include "nic/completion_queue.h"

namespace softdpa::dpa {
class CompletionContext;
}

namespace softdpa::doca {

struct UmemOffset {
  const doca_umem* umem = nullptr;
  u64 offset = 0;
};

/// Where a queue with an external datapath is to lie. What is not given is in memory of ours.
struct QueuePlacement {
  UmemOffset entries;
  UmemOffset doorbell;
};

/// What the three kinds of queue have in common.
struct VerbsQueueInit {
  u8 external = 0;
  QueuePlacement memory;
};

struct VerbsCqInit : VerbsQueueInit {
  u32 size = 0;
  doca_verbs_cq_entry_size entry_size = DOCA_VERBS_CQ_ENTRY_SIZE_64;
  void* user_context = nullptr;
  doca_verbs_comp_channel* channel = nullptr;
  u8 ignore_overrun = 0;
  doca_uar* uar = nullptr;
};

struct VerbsSrqInit : VerbsQueueInit {
  doca_verbs_pd* pd = nullptr;
  u32 receives = 0;
  u32 sges = 1;
  doca_verbs_srq_type type = DOCA_VERBS_SRQ_TYPE_LINKED_LIST;
};

struct VerbsQpInit : VerbsQueueInit {
  doca_verbs_pd* pd = nullptr;
  u32 type = DOCA_VERBS_QP_TYPE_RC;
  bool is_raw = false;  ///< It is behind an Ethernet queue.
  doca_verbs_cq* send_cq = nullptr;
  doca_verbs_cq* receive_cq = nullptr;
  /// The DPA's completion contexts, in place of those two.
  std::shared_ptr<nic::CompletionQueue> send_completions;
  std::shared_ptr<nic::CompletionQueue> receive_completions;
  std::shared_ptr<dpa::CompletionContext> receive_context;  ///< What the second belongs to.
  const doca_dpa_completion* send_owner = nullptr;          ///< As the program names the two.
  const doca_dpa_completion* receive_owner = nullptr;
  doca_verbs_srq* srq = nullptr;
  u32 sends = 0;
  u32 receives = 0;
  u32 send_sges = 1;
  u32 receive_sges = 1;
  u32 inline_bytes = 0;
  int signal_all = 0;
  u32 user_index = 0;
  void* user_context = nullptr;
  u8 waits = 0;
  doca_uar* uar = nullptr;
};

struct VerbsAddress {
  doca_verbs_gid gid{};
  doca_verbs_addr_type type = DOCA_VERBS_ADDR_TYPE_IPv4;
  u8 gid_index = 0;
  u8 hop_limit = 64;
  u8 traffic_class = 0;
  u8 service_level = 0;
  u32 lid = 0;
};

struct VerbsQpAttributes {
  doca_verbs_qp_state next_state = DOCA_VERBS_QP_STATE_RST;
  doca_verbs_qp_state current_state = DOCA_VERBS_QP_STATE_RST;
  int remote_write = 0;
  int remote_read = 0;
  doca_verbs_qp_atomic_mode atomic_mode = DOCA_VERBS_QP_ATOMIC_MODE_NONE;
  u16 pkey_index = 0;
  u16 port = 1;
  doca_mtu_size mtu = DOCA_MTU_SIZE_1K_BYTES;
  u32 peer_qp = 0;
  u32 receive_psn = 0;
  u32 send_psn = 0;
  doca_verbs_ah_attr* address = nullptr;
  u16 not_ready_timer = 1;
  u16 timeout = 14;
  u16 retries = 7;
  u16 not_ready_retries = 7;
  u8 fetches = 1;
  u8 served_fetches = 1;
};

}  // namespace softdpa::doca

struct doca_verbs_cq_attr final : softdpa::Handle<doca_verbs_cq_attr>,
                                  softdpa::doca::VerbsCqInit {};
struct doca_verbs_srq_init_attr final : softdpa::Handle<doca_verbs_srq_init_attr>,
                                        softdpa::doca::VerbsSrqInit {};
struct doca_verbs_qp_init_attr final : softdpa::Handle<doca_verbs_qp_init_attr>,
                                       softdpa::doca::VerbsQpInit {};
struct doca_verbs_ah_attr final : softdpa::Handle<doca_verbs_ah_attr>,
                                  softdpa::doca::VerbsAddress {};
struct doca_verbs_qp_attr final : softdpa::Handle<doca_verbs_qp_attr>,
                                  softdpa::doca::VerbsQpAttributes {};
