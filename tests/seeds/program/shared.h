#pragma once

#include <stdint.h>

enum { RANKS = 4, WORDS = 64, TICKETS = 8 };

/* In device memory, and registered with the NIC. Each kernel's argument is its address. */
struct arena {
  uint64_t fixed; /* Be the correct twin. */
  uint64_t device, done, qp, peer, completion, key;
  uint64_t window, window_key;
  uint64_t counter, flag, lock, result;
  uint64_t source[WORDS], target[WORDS];
};

/* In host memory, and seen through a window. */
struct board {
  uint64_t data[WORDS];
  uint64_t ready __attribute__((aligned(64)));
  uint64_t statistics[8] __attribute__((aligned(64)));
};
