/* Squares some numbers on the DPA, and checks them. */
#include <doca_dev.h>
#include <doca_dpa.h>
#include <doca_sync_event.h>
#include <stdio.h>
#include <stdlib.h>

/* dpacc defines these. */
extern struct doca_dpa_app* kernels_app;
extern doca_dpa_func_t square;

enum { THREADS = 16, COUNT = 1000 };

#define CHECK(call) check(call, #call)

static void check(doca_error_t result, const char* call) {
  if (result == DOCA_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", call, doca_error_get_descr(result));
  exit(EXIT_FAILURE);
}

static struct doca_dev* open_device(void) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* device = NULL;
  CHECK(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && device == NULL; i++) {
    if (doca_dpa_cap_is_supported(list[i]) == DOCA_SUCCESS) CHECK(doca_dev_open(list[i], &device));
  }
  CHECK(doca_devinfo_destroy_list(list));
  if (device == NULL) check(DOCA_ERROR_NOT_FOUND, "a device with a DPA");
  return device;
}

int main(void) {
  struct doca_dev* device = open_device();
  struct doca_dpa* dpa;
  CHECK(doca_dpa_create(device, &dpa));
  CHECK(doca_dpa_set_app(dpa, kernels_app));
  CHECK(doca_dpa_start(dpa));

  struct doca_sync_event* done;
  CHECK(doca_sync_event_create(&done));
  CHECK(doca_sync_event_add_publisher_location_dpa(done, dpa));
  CHECK(doca_sync_event_add_subscriber_location_cpu(done, device));
  CHECK(doca_sync_event_start(done));

  uint64_t numbers[COUNT];
  for (uint64_t i = 0; i < COUNT; i++) numbers[i] = i;
  doca_dpa_dev_uintptr_t address;
  CHECK(doca_dpa_mem_alloc(dpa, sizeof numbers, &address));
  CHECK(doca_dpa_h2d_memcpy(dpa, address, numbers, sizeof numbers));
  CHECK(doca_dpa_kernel_launch_update_set(dpa, NULL, 0, done, 1, THREADS, square, address,
                                          (uint64_t)COUNT));
  CHECK(doca_sync_event_wait_gt(done, 0, UINT64_MAX));
  CHECK(doca_dpa_d2h_memcpy(dpa, numbers, address, sizeof numbers));

  CHECK(doca_dpa_mem_free(dpa, address));
  CHECK(doca_sync_event_destroy(done));
  CHECK(doca_dpa_destroy(dpa));
  CHECK(doca_dev_close(device));

  int right = 0;
  for (uint64_t i = 0; i < COUNT; i++) right += numbers[i] == i * i;
  printf("%d of %d squares are right\n", right, COUNT);
  return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
