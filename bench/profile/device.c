#include <doca_dpa_dev.h>

__dpa_rpc__ uint64_t return_at_once(void) {
  return 0;
}
