#include <doca_dpa_dev.h>

/* Each thread squares its share of the numbers. */
__dpa_global__ void square(doca_dpa_dev_uintptr_t address, uint64_t count) {
  uint64_t* numbers = (uint64_t*)address;
  for (uint64_t i = doca_dpa_dev_thread_rank(); i < count; i += doca_dpa_dev_num_threads()) {
    numbers[i] *= numbers[i];
  }
}
