#pragma once

#include "../../../../samples/flexio/common/rings.h"

/* How a handler ends each activation, or what it gets wrong. */
enum habit {
  rearms,
  forgets_to_arm,
  forgets_to_free,
  finishes,
  returns,
  retriggers_twice,
  yields,
  spins
};

/* An SQ whose no-ops give the completions that wake a handler. */
struct station {
  struct cq_ring cq;
  struct sq_ring sq;
  uint64_t habit;
  uint64_t activations;
  uint64_t completions;
  uint64_t last_syndrome;
  uint64_t thread_id;
  uint64_t storage;
  char name[16];
};

struct host_window {
  uint64_t address;
  uint32_t window;
  uint32_t key;
};

/* One request for a QP. */
struct request {
  uint32_t type;
  uint32_t local_key;
  uint64_t local;
  uint32_t length;
  uint32_t remote_key;
  uint64_t remote;
  uint64_t operand;
  uint64_t compare;
};

enum {
  kind_send = 1,
  kind_write = 4,
  kind_read = 5,
  kind_lso = 6,
  kind_write_immediate = 8,
  kind_swap = 11,
  kind_add = 12
};
