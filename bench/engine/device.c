#include <doca_dpa_dev.h>

#include "kernels.h"

__dpa_rpc__ uint64_t run_kernel_on_dpa(uint64_t number, doca_dpa_dev_uintptr_t memory) {
  return run_kernel(number, (void*)memory);
}
