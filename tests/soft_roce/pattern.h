#pragma once

#include <stdint.h>

/* What the DPA kernel writes into the virtual machine. */
enum { KERNEL_BYTES = 50001, KERNEL_SEED = 0x5eed };

/* It differs from one packet to the next, so that none can stand in for another. */
static inline uint8_t pattern_at(uint32_t seed, uint32_t index) {
  return (uint8_t)((index + seed * 77777) * 2654435761U >> 24);
}
