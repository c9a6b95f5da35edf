/* Usage: debugged_LEVEL MODE. Each mode runs some of device.c, and prints what came of it. */
#include <doca_mmap.h>
#include <inttypes.h>
#include <time.h>

#include "doca_dpa/common/sample.h"

extern doca_dpa_func_t sum_squares, get_total, time_square, peek, spin, on_event, wake, overflow,
    race;

static struct doca_dev* device;
static struct doca_dpa* dpa;
static struct doca_sync_event* done;
static struct doca_dpa_thread* thread;
static struct doca_dpa_notification_completion* notification;
static uint64_t result;

static doca_dpa_dev_notification_completion_t start_sleeper(void) {
  doca_dpa_dev_notification_completion_t handle;
  CHECK(doca_dpa_thread_create(dpa, &thread));
  CHECK(doca_dpa_thread_set_func_arg(thread, on_event, 5));
  CHECK(doca_dpa_thread_start(thread));
  CHECK(doca_dpa_notification_completion_create(dpa, thread, &notification));
  CHECK(doca_dpa_notification_completion_start(notification));
  CHECK(doca_dpa_notification_completion_get_dpa_handle(notification, &handle));
  CHECK(doca_dpa_thread_run(thread));
  return handle;
}

static void wake_twice(void) {
  const doca_dpa_dev_notification_completion_t handle = start_sleeper();
  for (uint64_t wanted = 5; wanted <= 10; wanted += 5) {
    CHECK(doca_dpa_rpc(dpa, wake, &result, handle));
    while (result < wanted) CHECK(doca_dpa_rpc(dpa, get_total, &result));
  }
}

static int64_t microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void compare_clocks(void) {
  const int64_t start = microseconds();
  CHECK(doca_dpa_rpc(dpa, time_square, &result));
  result = microseconds() - start - result;
}

static void use_window(void) {
  static uint64_t word = 77;
  struct doca_mmap* mmap;
  doca_dpa_dev_mmap_t handle;
  doca_dpa_dev_sync_event_t event;
  CHECK(doca_mmap_create(&mmap));
  CHECK(doca_mmap_set_memrange(mmap, &word, sizeof word));
  CHECK(doca_mmap_add_dev(mmap, device));
  CHECK(doca_mmap_start(mmap));
  CHECK(doca_mmap_dev_get_dpa_handle(mmap, device, &handle));
  CHECK(doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 9, 1, race));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));
  CHECK(doca_sync_event_get_dpa_handle(done, dpa, &event));
  CHECK(doca_dpa_rpc(dpa, peek, &result, handle, (uint64_t)&word, event));
  CHECK(doca_mmap_destroy(mmap));
}

static void launch(doca_dpa_func_t* kernel) {
  doca_dpa_dev_uintptr_t block;
  CHECK(doca_dpa_mem_alloc(dpa, 4 * sizeof(uint64_t), &block)); /* @allocate */
  CHECK(kernel == overflow
            ? doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, 4, kernel, block)
            : doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, 4, kernel));
  if (doca_sync_event_wait_gt(done, 0, UINT64_MAX) != DOCA_SUCCESS) return;
  CHECK(doca_dpa_rpc(dpa, get_total, &result));
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  device = open_device(NULL);
  CHECK(doca_dpa_create(device, &dpa));
  CHECK(doca_dpa_set_app(dpa, sample_app));
  if (argc > 2) CHECK(doca_dpa_log_file_set_path(dpa, argv[2]));
  CHECK(doca_dpa_start(dpa));
  done = start_done_event(dpa, device);

  if (strcmp(mode, "sum") == 0) CHECK(doca_dpa_rpc(dpa, sum_squares, &result, (uint64_t)4));
  if (strcmp(mode, "clocks") == 0) compare_clocks();
  if (strcmp(mode, "window") == 0) use_window();
  if (strcmp(mode, "events") == 0) wake_twice();
  if (strcmp(mode, "spin") == 0) launch(spin);
  if (strcmp(mode, "race") == 0) launch(race);
  if (strcmp(mode, "overflow") == 0) {
    start_sleeper();
    launch(overflow);
  }
  printf("result %" PRIu64 "\n", result);
  fflush(stdout);

  if (thread != NULL) {
    CHECK(doca_dpa_notification_completion_destroy(notification));
    CHECK(doca_dpa_thread_destroy(thread));
  }
  CHECK(doca_sync_event_destroy(done));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));
  return EXIT_SUCCESS;
}
