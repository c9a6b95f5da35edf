/* What a rank's kernel is to do. It lies in DPA memory. */
#pragma once

#include <stdint.h>

enum { MAX_RANKS = 256 };

/* One block, from our memory to a peer's. */
struct transfer {
  uint64_t from, to;
  uint32_t connection;
  uint32_t peer_key;
};

struct plan {
  uint64_t device;
  uint64_t rdma;
  uint64_t completion;
  uint64_t block_bytes;
  uint32_t key;
  uint32_t rank, ranks;
  uint32_t failures; /* The kernel's answer. */
  struct transfer transfers[MAX_RANKS];
};
