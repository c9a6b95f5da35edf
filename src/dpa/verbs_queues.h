// What device code's Verbs handles name. The rings are the program's, in the DPA's heap.
#pragma once

#include "dpa/process.h"
#include "dpa/sole_user.h"
#include "dpa/work_rings.h"
#include "nic/mutex.h"

namespace softdpa::dpa {

struct VerbsQueues : Pinned {
  Extension extension() const { return owner; }

  std::shared_ptr<void> nic_queues;  ///< Keeps what the rings refer to.
  Extension owner = nullptr;
  nic::Place record;
  nic::Mutex mutex;  ///< For the rings.
  std::optional<ReceiveRing> receives;
};

struct VerbsQp : VerbsQueues {
  static constexpr const char* kind = "Verbs QP";

  nic::QueuePair* qp = nullptr;
  u32 user_index = 0;
  std::optional<SendRing> sends;
  std::optional<SoleUser> user;  ///< If only one kernel may post.
};

struct VerbsSrq : VerbsQueues {
  static constexpr const char* kind = "Verbs SRQ";
};

}  // namespace softdpa::dpa
