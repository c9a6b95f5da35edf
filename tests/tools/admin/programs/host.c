/* Usage: rehearse DEVICE [eu ID | group ID | ask | hold | stopped | flexio | null | wild | address]
 * Prints the first call that fails, with its code, or else "ok". */
#include <doca_dpa.h>
#include <libflexio/flexio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern struct doca_dpa_app* rehearsal;
extern doca_dpa_func_t first_letter, deep;

#define TRY(function, ...) check(#function, function(__VA_ARGS__))

static const char* mode = "";

static int mode_is(const char* name) {
  return strcmp(mode, name) == 0;
}

static void finish(const char* first, const char* second) {
  printf("%s%s\n", first, second);
  fflush(stdout);
  _exit(0);
}

static void check(const char* function, doca_error_t code) {
  if (code == DOCA_SUCCESS) return;
  printf("%s: ", function);
  finish(doca_error_get_name(code), "");
}

static void run_flexio(int index) {
  struct ibv_context* context = ibv_open_device(ibv_get_device_list(NULL)[index]);
  struct flexio_process* process;
  const flexio_status status =
      flexio_process_create(context, (struct flexio_app*)rehearsal, NULL, &process);
  finish("flexio_process_create: ", status == FLEXIO_STATUS_SUCCESS ? "ok" : "failed");
}

static struct doca_dpa_app* chosen_app(void) {
  if (mode_is("null")) return NULL;
  if (mode_is("wild")) return (struct doca_dpa_app*)64;
  return mode_is("address") ? (struct doca_dpa_app*)&rehearsal : rehearsal;
}

static void start_thread(struct doca_dpa* dpa, unsigned id) {
  struct doca_dpa_thread* thread;
  struct doca_dpa_eu_affinity* eu;
  struct doca_dpa_eu_group_affinity* group;
  TRY(doca_dpa_thread_create, dpa, &thread);
  TRY(doca_dpa_thread_set_func_arg, thread, deep, 0);
  if (mode_is("eu")) {
    TRY(doca_dpa_eu_affinity_create, dpa, &eu);
    TRY(doca_dpa_eu_affinity_set, eu, id);
    TRY(doca_dpa_thread_set_affinity, thread, eu);
  } else {
    TRY(doca_dpa_eu_group_affinity_create, dpa, &group);
    TRY(doca_dpa_eu_group_affinity_set, group, id);
    TRY(doca_dpa_thread_set_group_affinity, thread, group);
  }
  TRY(doca_dpa_thread_start, thread);
}

int main(int argc, char** argv) {
  struct doca_devinfo** list;
  struct doca_dev* device;
  struct doca_dpa* dpa;
  uint32_t count;
  uint64_t letter;
  unsigned eus;
  if (argc > 2) mode = argv[2];
  if (mode_is("flexio")) run_flexio(atoi(argv[1]));
  TRY(doca_devinfo_create_list, &list, &count);
  if (mode_is("ask")) TRY(doca_dpa_cap_is_supported, list[atoi(argv[1])]);
  TRY(doca_dev_open, list[atoi(argv[1])], &device);
  TRY(doca_dpa_create, device, &dpa);
  TRY(doca_dpa_set_app, dpa, chosen_app());
  TRY(doca_dpa_start, dpa);
  TRY(doca_dpa_rpc, dpa, first_letter, &letter);
  TRY(doca_dpa_get_total_num_eus_available, dpa, &eus);
  if (argc > 3) start_thread(dpa, atoi(argv[3]));
  if (mode_is("stopped")) TRY(doca_dpa_stop, dpa);
  printf("ok on %u EUs\n", eus);
  fflush(stdout);
  if (mode_is("hold") || mode_is("stopped")) pause();
  _exit(letter != 'a');
}
