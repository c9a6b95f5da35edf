#include <doca_dpa_dev.h>

__dpa_global__ void nothing(uint64_t argument) {
  (void)argument;
}
