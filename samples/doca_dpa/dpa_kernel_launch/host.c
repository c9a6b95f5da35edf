/* Launches one kernel and waits for it. Usage: doca_dpa_kernel_launch [-pf_dev DEVICE] */
#include "../common/sample.h"

extern doca_dpa_func_t hello;

int main(int argc, char** argv) {
  struct doca_dev* device = open_device(option(argc, argv, "-pf_dev"));
  struct doca_dpa* dpa = start_dpa(device);
  struct doca_sync_event* done = start_done_event(dpa, device);

  /* With no event to wait for, run on one thread, and then set `done` to 1. */
  CHECK(doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, 1, hello));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));

  CHECK(doca_sync_event_destroy(done));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));
  return EXIT_SUCCESS;
}
