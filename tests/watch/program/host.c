/* watched O0|O2 CASE [N]
 *
 *   count N   one RPC with a loop of N turns
 *   crash     a fatal error of device code, and then SIGKILL
 *   launch    two ranks wait for the host; their end lets a kernel start that polls N times
 *   pair      forks, and sends the child a message
 *   serve     says "ready"; at each SIGUSR1 wakes a thread and says "tick"; ends at SIGTERM
 */
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/rdma.h"

extern struct doca_dpa_app *app_O0, *app_O2;
extern doca_dpa_func_t await, count, crash, expect, look, on_completion, tick, transmit, wake;
struct doca_dpa_app* sample_app;

static struct network network;
static uint64_t unused;

static void start(void) {
  network = start_network_from(0, NULL);
}

static struct doca_sync_event* start_shared_event(doca_dpa_dev_sync_event_t* handle) {
  struct doca_sync_event* event;
  CHECK(doca_sync_event_create(&event));
  CHECK(doca_sync_event_add_publisher_location_dpa(event, network.dpa));
  CHECK(doca_sync_event_add_publisher_location_cpu(event, network.device));
  CHECK(doca_sync_event_add_subscriber_location_dpa(event, network.dpa));
  CHECK(doca_sync_event_add_subscriber_location_cpu(event, network.device));
  CHECK(doca_sync_event_start(event));
  CHECK(doca_sync_event_get_dpa_handle(event, network.dpa, handle));
  return event;
}

static void launch(uint64_t polls) {
  doca_dpa_dev_sync_event_t handle;
  struct doca_sync_event* event = start_shared_event(&handle);
  CHECK(doca_dpa_kernel_launch_update_set(network.dpa, event, 20, network.done, 1, 1, look, handle,
                                          polls));
  CHECK(doca_dpa_kernel_launch_update_set(network.dpa, NULL, 0, event, 20, 2, await, handle));
  CHECK(doca_sync_event_wait_gt(event, 1, UINT64_MAX));
  for (uint64_t turn = 0; turn < polls; turn++) CHECK(doca_sync_event_get(event, &unused));
  CHECK(doca_sync_event_update_set(event, 10));
  CHECK(doca_sync_event_wait_gt(network.done, 0, UINT64_MAX));
  CHECK(doca_sync_event_destroy(event));
}

static size_t exchange(int peer, const void* ours, size_t size, char (*theirs)[1024]) {
  const ssize_t got = write(peer, ours, size) < 0 ? -1 : read(peer, *theirs, sizeof *theirs);
  if (got <= 0) exit(EXIT_FAILURE);
  return got;
}

static void pair(void) {
  int ends[2];
  char theirs[1024];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) exit(EXIT_FAILURE);
  const int is_child = fork() == 0;
  close(ends[!is_child]);
  start();
  const struct rdma_peer peer = start_rdma_peer(&network, on_completion);
  const size_t size = exchange(ends[is_child], peer.details, peer.details_size, &theirs);
  CHECK(doca_rdma_connect(peer.rdma, theirs, size, peer.connection));
  if (is_child) CHECK(doca_dpa_rpc(network.dpa, expect, &unused, peer.thread.state));
  exchange(ends[is_child], "", 1, &theirs);
  if (!is_child) CHECK(doca_dpa_rpc(network.dpa, transmit, &unused, peer.thread.state));
  CHECK(doca_sync_event_wait_gt(network.done, 0, UINT64_MAX));
  exchange(ends[is_child], "", 1, &theirs);
  destroy_rdma_peer(&network, &peer);
  if (!is_child) wait(NULL);
}

static void serve(void) {
  struct doca_dpa_thread* thread;
  struct doca_dpa_notification_completion* notification;
  doca_dpa_dev_notification_completion_t handle;
  sigset_t signals;
  int signal;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  CHECK(doca_dpa_thread_create(network.dpa, &thread));
  CHECK(doca_dpa_thread_set_func_arg(thread, tick, network.done_handle));
  CHECK(doca_dpa_thread_start(thread));
  CHECK(doca_dpa_notification_completion_create(network.dpa, thread, &notification));
  CHECK(doca_dpa_notification_completion_start(notification));
  CHECK(doca_dpa_notification_completion_get_dpa_handle(notification, &handle));
  CHECK(doca_dpa_thread_run(thread));
  setvbuf(stdout, NULL, _IOLBF, 0);
  puts("ready");
  for (uint64_t ticks = 0; sigwait(&signals, &signal) == 0 && signal == SIGUSR1; ticks++) {
    CHECK(doca_dpa_rpc(network.dpa, wake, &unused, handle));
    CHECK(doca_sync_event_wait_gt(network.done, ticks, UINT64_MAX));
    printf("tick %lu\n", ticks + 1);
  }
  CHECK(doca_dpa_notification_completion_destroy(notification));
  CHECK(doca_dpa_thread_destroy(thread));
}

int main(int argc, char** argv) {
  const char* const name = argv[2];
  const uint64_t number = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
  sample_app = strcmp(argv[1], "O0") == 0 ? app_O0 : app_O2;
  strcmp(name, "pair") == 0 ? pair() : start();
  if (strcmp(name, "count") == 0) CHECK(doca_dpa_rpc(network.dpa, count, &unused, number));
  if (strcmp(name, "launch") == 0) launch(number);
  if (strcmp(name, "serve") == 0) serve();
  if (strcmp(name, "crash") == 0) {
    doca_dpa_rpc(network.dpa, crash, &unused, number);
    raise(SIGKILL);
  }
  destroy_network(&network);
  return EXIT_SUCCESS;
}
