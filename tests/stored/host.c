#include "../../samples/doca_dpa/common/sample.h"

extern doca_dpa_func_t weigh;

int main(void) {
  struct doca_dev* device = open_device(NULL);
  struct doca_dpa* dpa = start_dpa(device);
  uint64_t result;
  CHECK(doca_dpa_rpc(dpa, weigh, &result, 3, (uint64_t)1000));
  printf("%lu\n", result);
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));
  return 0;
}
