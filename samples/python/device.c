#include <doca_dpa_dev.h>

__dpa_rpc__ uint64_t count_byte(doca_dpa_dev_uintptr_t address, uint64_t size, uint64_t byte) {
  const uint8_t* bytes = (const uint8_t*)address;
  uint64_t count = 0;
  for (uint64_t i = 0; i < size; i++) count += bytes[i] == byte;
  return count;
}
