/* What the host and the DPA agree on. */
#pragma once

#include <stdint.h>

enum { THREADS = 64, ADLER_MODULUS = 65521 };

/* Of one thread's slice of the data. Its sums start at 0, so that slices can be joined. */
struct digest {
  uint64_t length;
  uint32_t sum;         /* Of the bytes, modulo ADLER_MODULUS. */
  uint32_t sum_of_sums; /* Of `sum` after each byte, likewise. */
  uint32_t counts[256];
};
