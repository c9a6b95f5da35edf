/* Where the NIC's rings are. The host fills these in, and device code then keeps its place in them.
 */
#pragma once

#include <stdint.h>

struct cq_ring {
  uint64_t entries;
  uint64_t record;
  uint32_t number;
  uint32_t size;
  uint32_t next; /* Counts the completions that were read. */
};

/* Each entry has a buffer of its own for good. */
struct rq_ring {
  uint64_t entries;
  uint64_t record;
  uint32_t size;
  uint32_t key; /* Of the buffers. */
};

struct sq_ring {
  uint64_t entries;
  uint32_t number;
  uint32_t size;
  uint32_t next; /* Counts the entries that were posted. */
};
