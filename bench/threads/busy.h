/* The work of a busy thread, on the DPA or on the host. */
#pragma once

#include <stdint.h>

enum { BUSY_WORDS = 512 };

static inline void be_busy(uint64_t* memory, unsigned rank, uint64_t steps) {
  uint64_t* words = memory + (uint64_t)BUSY_WORDS * rank;
  for (uint64_t i = 0, x = 1; i < steps; i++) {
    x = x * 6364136223846793005U + i;
    words[x >> 55] += x;
  }
}
