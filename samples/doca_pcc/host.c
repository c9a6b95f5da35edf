/*
 * Runs one of these algorithms on the card, until Ctrl-C or for some seconds.
 * Usage: doca_pcc_run dcqcn|rtt|timely|hpcc [-d DEVICE] [-w SECONDS]
 */
#include <doca_pcc.h>
#include <signal.h>

#include "../doca_dpa/common/sample.h"

/* dpacc defines these, from the names that meson.build gives it. */
extern struct doca_pcc_app *dcqcn_app, *rtt_app, *timely_app, *hpcc_app, *hpcc_notification_app;

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
  interrupted = number;
}

static struct doca_pcc_app* app_named(const char* name) {
  if (strcmp(name, "dcqcn") == 0) return dcqcn_app;
  if (strcmp(name, "rtt") == 0) return rtt_app;
  if (strcmp(name, "timely") == 0) return timely_app;
  return strcmp(name, "hpcc") == 0 ? hpcc_app : NULL;
}

/* One of the three EUs only serves the host. */
static void start(struct doca_pcc* pcc, struct doca_pcc_app* app, uint32_t first_eu, bool ifa2) {
  uint32_t eus[] = {first_eu, first_eu + 1, first_eu + 2};
  CHECK(doca_pcc_set_app(pcc, app));
  CHECK(doca_pcc_set_thread_affinity(pcc, 3, eus));
  if (ifa2) CHECK(doca_pcc_set_ifa2_probe_packet_format(pcc, 0));
  CHECK(doca_pcc_start(pcc));
}

int main(int argc, char** argv) {
  struct doca_pcc_app* app = argc > 1 ? app_named(argv[1]) : NULL;
  if (app == NULL) {
    fprintf(stderr, "usage: %s dcqcn|rtt|timely|hpcc [-d DEVICE] [-w SECONDS]\n", argv[0]);
    return EXIT_FAILURE;
  }
  const char* seconds = option(argc, argv, "-w");
  struct doca_dev* device = open_device(option(argc, argv, "-d"));
  signal(SIGINT, interrupt);
  signal(SIGTERM, interrupt);

  /* HPCC reads the switches' records, which a program at the receiver has to send back. */
  struct doca_pcc* notification = NULL;
  if (app == hpcc_app) {
    CHECK(doca_pcc_np_create(device, &notification));
    start(notification, hpcc_notification_app, 208, true);
  }
  struct doca_pcc* reaction;
  CHECK(doca_pcc_create(device, &reaction));
  start(reaction, app, 192, notification != NULL);

  doca_pcc_process_state_t state;
  CHECK(doca_pcc_get_process_state(reaction, &state));
  while (!interrupted && state <= DOCA_PCC_PS_STANDBY) {
    printf("%s is %s\n", argv[1], state == DOCA_PCC_PS_ACTIVE ? "active" : "on standby");
    fflush(stdout);
    CHECK(doca_pcc_wait(reaction, seconds != NULL ? (int)strtol(seconds, NULL, 10) : -1));
    CHECK(doca_pcc_get_process_state(reaction, &state));
  }

  CHECK(doca_pcc_destroy(reaction));
  if (notification != NULL) CHECK(doca_pcc_destroy(notification));
  CHECK(doca_dev_close(device));
  return state == DOCA_PCC_PS_ERROR ? EXIT_FAILURE : EXIT_SUCCESS;
}
