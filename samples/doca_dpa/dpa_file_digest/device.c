#include <doca_dpa_dev.h>

#include "digest.h"

static void digest_slice(const uint8_t* bytes, uint64_t length, struct digest* digest) {
  uint64_t sum = 0, sum_of_sums = 0;
#ifdef PLANT_BUG
  for (uint64_t i = 0; i <= length; i++) { /* One too many. A card would not say a word. */
#else
  for (uint64_t i = 0; i < length; i++) {
#endif
    const uint8_t byte = bytes[i];
    digest->counts[byte]++;
    sum += byte;
    sum_of_sums += sum;
  }
  digest->length = length;
  digest->sum = sum % ADLER_MODULUS;
  digest->sum_of_sums = sum_of_sums % ADLER_MODULUS;
}

/* Each thread digests its share of the data into its own entry of `digests`, which is zero. */
__dpa_global__ void digest_data(doca_dpa_dev_uintptr_t data, uint64_t size,
                                doca_dpa_dev_uintptr_t digests) {
  const uint64_t rank = doca_dpa_dev_thread_rank(), threads = doca_dpa_dev_num_threads();
  const uint64_t start = size * rank / threads, end = size * (rank + 1) / threads;
  digest_slice((const uint8_t*)data + start, end - start, (struct digest*)digests + rank);
}
