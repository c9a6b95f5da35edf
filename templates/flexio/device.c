#include <libflexio-dev/flexio_dev.h>

__dpa_rpc__ uint64_t sum(flexio_uintptr_t address, uint64_t count) {
  const uint64_t* numbers = (const uint64_t*)address;
  uint64_t total = 0;
  for (uint64_t i = 0; i < count; i++) total += numbers[i];
  return total;
}
