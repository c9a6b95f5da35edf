/* The source of the stored programs. */
#include <doca_dpa_dev.h>

static uint64_t calls;

__dpa_rpc__ uint64_t weigh(uint8_t factor, uint64_t value) {
  DOCA_DPA_DEV_LOG_INFO("call %lu\n", ++calls);
  return factor * value + calls;
}
