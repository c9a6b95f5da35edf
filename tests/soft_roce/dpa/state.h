#pragma once

#include "../pattern.h"

struct state {
  uint64_t rdma, completion;
  uint32_t key;       /* Of this struct. */
  uint64_t target[2]; /* Address and key. */
  uint8_t bytes[KERNEL_BYTES];
};
