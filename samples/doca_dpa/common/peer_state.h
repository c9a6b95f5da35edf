/* What a DPA thread knows about its end of a connection. */
#pragma once

#include <stdint.h>

struct peer_state {
  uint64_t device;
  uint64_t queue; /* A DOCA RDMA context, or a Verbs QP. */
  uint64_t completion;
  uint64_t done; /* A sync event. */
  uint32_t key;  /* Of this struct. */
  uint64_t outgoing;
  uint64_t incoming;
};
