/* Puts the algorithm in charge of the first card that allows it, until this program is ended. */
#include <doca_dev.h>
#include <doca_pcc.h>
#include <stdio.h>
#include <stdlib.h>

extern struct doca_pcc_app* algorithm_app; /* dpacc defines this. */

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
    if (doca_devinfo_get_is_pcc_supported(list[i]) == DOCA_SUCCESS)
      CHECK(doca_dev_open(list[i], &device));
  }
  CHECK(doca_devinfo_destroy_list(list));
  if (device == NULL) check(DOCA_ERROR_NOT_FOUND, "a device with PCC");
  return device;
}

int main(void) {
  struct doca_dev* device = open_device();
  struct doca_pcc* pcc;
  uint32_t eus[] = {176, 177, 178};
  CHECK(doca_pcc_create(device, &pcc));
  CHECK(doca_pcc_set_app(pcc, algorithm_app));
  CHECK(doca_pcc_set_thread_affinity(pcc, sizeof eus / sizeof *eus, eus));
  CHECK(doca_pcc_start(pcc));

  doca_pcc_process_state_t state;
  CHECK(doca_pcc_get_process_state(pcc, &state));
  while (state == DOCA_PCC_PS_ACTIVE || state == DOCA_PCC_PS_STANDBY) {
    puts(state == DOCA_PCC_PS_ACTIVE ? "The algorithm is active" : "The algorithm is on standby");
    fflush(stdout);
    CHECK(doca_pcc_wait(pcc, -1));
    CHECK(doca_pcc_get_process_state(pcc, &state));
  }

  CHECK(doca_pcc_destroy(pcc));
  CHECK(doca_dev_close(device));
  return state == DOCA_PCC_PS_ERROR ? EXIT_FAILURE : EXIT_SUCCESS;
}
