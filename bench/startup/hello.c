/* The smallest whole program. With an argument it also allocates all of the heap, and leaves it
 * unused. */
#include "../../samples/doca_dpa/common/sample.h"

extern doca_dpa_func_t hello;

int main(int argc, char** argv) {
  (void)argv;
  struct doca_dev* device = open_device(NULL);
  struct doca_dpa* dpa = start_dpa(device);
  struct doca_sync_event* done = start_done_event(dpa, device);
  doca_dpa_dev_uintptr_t heap;
  if (argc > 1) CHECK(doca_dpa_mem_alloc(dpa, 1 << 30, &heap));
  CHECK(doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, 1, hello));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));
  CHECK(doca_sync_event_destroy(done));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));
  return EXIT_SUCCESS;
}
