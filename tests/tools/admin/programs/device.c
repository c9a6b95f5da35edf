#include <doca_dpa_dev.h>

static const volatile char motto[] = "as it was built";

__dpa_rpc__ uint64_t first_letter(void) {
  return motto[0];
}

static __attribute__((noinline)) void fill(uint64_t index) {
  volatile char buffer[4000];
  buffer[index] = 1;
  (void)buffer;
}

__dpa_global__ void deep(uint64_t index) {
  fill(index);
}
