#include <doca_dpa_dev.h>

#ifndef GREETING
#define GREETING "no greeting was defined\n"
#endif

struct pair {
  uint32_t first;
  uint64_t second;
} __dpa_global__;

static uint64_t calls = 1;
static char zeroed[100];

__dpa_rpc__ uint64_t embedded_add(uint8_t extra, struct pair pair) {
  return extra + pair.first + pair.second + calls++ + zeroed[extra]++;
}

__dpa_global__ void embedded_greet(void) {
  DOCA_DPA_DEV_LOG_INFO(GREETING);
}
