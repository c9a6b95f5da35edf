/* profile_shapes CASE...: runs functions of shapes_device.c, and prints what they give. */
#include <doca_pcc.h>
#include <signal.h>

#include "setup.h"

#define STREAM_BYTES (8 << 20)

doca_dpa_func_t shapes, crowd, stream, time_count_down, branch_out;

extern struct doca_pcc_app* dcqcn;

static struct doca_dev* device;
static struct doca_dpa* dpa;

static void launch_crowd(void) {
  struct doca_sync_event* const done = start_done_event(dpa, device);
  doca_dpa_dev_sync_event_t handle;
  struct doca_sync_event* const arrived = start_device_event(dpa, &handle);
  CHECK(doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, 16, crowd, handle));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));
  CHECK(doca_sync_event_destroy(arrived));
  CHECK(doca_sync_event_destroy(done));
}

static void start_and_stop_pcc(void) {
  uint32_t eus[] = {192, 193, 194};
  struct doca_pcc* pcc;
  CHECK(doca_pcc_create(device, &pcc));
  CHECK(doca_pcc_set_app(pcc, dcqcn));
  CHECK(doca_pcc_set_thread_affinity(pcc, 3, eus));
  CHECK(doca_pcc_start(pcc));
  CHECK(doca_pcc_destroy(pcc));
}

static uint64_t run_case(const char* name) {
  static uint32_t shared[64] __attribute__((aligned(64)));
  uint64_t result = 0;
  if (strcmp(name, "shapes") == 0) {
    const struct window window = register_window(device, shared, sizeof shared);
    CHECK(doca_dpa_rpc(dpa, shapes, &result, window.handle, (uint64_t)shared));
    CHECK(doca_mmap_destroy(window.mmap));
  } else if (strcmp(name, "stream") == 0) {
    doca_dpa_dev_uintptr_t address;
    CHECK(doca_dpa_mem_alloc(dpa, STREAM_BYTES, &address));
    CHECK(doca_dpa_rpc(dpa, stream, &result, address, (uint64_t)STREAM_BYTES));
    CHECK(doca_dpa_mem_free(dpa, address));
  } else if (strcmp(name, "crowd") == 0) {
    launch_crowd();
  } else if (strcmp(name, "branch_out") == 0) {
    CHECK(doca_dpa_rpc(dpa, branch_out, &result));
  } else if (strcmp(name, "pcc") == 0) {
    start_and_stop_pcc();
  } else if (strcmp(name, "die") == 0) {
    raise(SIGKILL);
  } else {
    CHECK(doca_dpa_rpc(dpa, time_count_down, &result, (uint64_t)(strcmp(name, "time") == 0)));
  }
  return result;
}

int main(int argc, char** argv) {
  device = open_device(NULL);
  dpa = start_dpa(device);
  for (int i = 1; i < argc; i++) printf("%lu\n", run_case(argv[i]));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));
  return 0;
}
