/* A program that gets stuck, or merely idles, and then says "ready" and waits for ever.
 *
 *   pin           a thread spins on EU 0; "running" follows once it does
 *   send N END    forks a receiver with one receive, and sends it N messages. The receiver then
 *                 does END: stay, exit or die
 */
#include <doca_ctx.h>
#include <doca_mmap.h>
#include <doca_rdma.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../device/types.h"
#include "common/thread.h"

extern struct doca_dpa_app* app_O2;
extern doca_dpa_func_t drain, hold_eu, rdma_receive, send_word, wake;
struct doca_dpa_app* sample_app;

static struct doca_dev* device;
static struct doca_dpa* dpa;
static struct doca_sync_event* event;
static struct station state;
static uint64_t unused;

static void start(void) {
  sample_app = app_O2;
  device = open_device(NULL);
  dpa = start_dpa(device);
  event = start_done_event(dpa, device);
  CHECK(doca_sync_event_get_dpa_handle(event, dpa, &state.event));
}

static void say(const char* word) {
  puts(word);
  fflush(stdout);
}

static void wait_until_above(uint64_t value) {
  CHECK(doca_sync_event_wait_gt(event, value, ~0UL)); /* @wait */
}

static void pin(void) {
  struct doca_dpa_eu_affinity* affinity;
  struct doca_dpa_notification_completion* notification;
  struct thread made = {0};
  uint64_t handle;
  start();
  CHECK(doca_dpa_eu_affinity_create(dpa, &affinity));
  CHECK(doca_dpa_eu_affinity_set(affinity, 0));
  CHECK(doca_dpa_mem_alloc(dpa, sizeof state, &made.state));
  CHECK(doca_dpa_thread_create(dpa, &made.thread)); /* @pinned */
  CHECK(doca_dpa_thread_set_func_arg(made.thread, hold_eu, made.state));
  CHECK(doca_dpa_thread_set_affinity(made.thread, affinity));
  CHECK(doca_dpa_thread_start(made.thread));
  CHECK(doca_dpa_notification_completion_create(dpa, made.thread, &notification));
  CHECK(doca_dpa_notification_completion_start(notification));
  CHECK(doca_dpa_notification_completion_get_dpa_handle(notification, &handle));
  run_thread(dpa, &made, &state, sizeof state);
  CHECK(doca_dpa_rpc(dpa, wake, &unused, handle));
  say("ready");
  wait_until_above(0);
  say("running");
}

static size_t swap_with_peer(int peer, const void* ours, size_t size, void* theirs, size_t room) {
  const ssize_t received = write(peer, ours, size) < 0 ? -1 : read(peer, theirs, room);
  if (received <= 0) exit(EXIT_FAILURE);
  return received;
}

/* Gives the connection one receive. */
static void connect_to_peer(int peer) {
  struct doca_mmap* mmap;
  struct doca_rdma* rdma;
  struct doca_rdma_connection* connection;
  const void* ours;
  size_t size;
  char theirs[1024];
  start();
  const struct thread thread = start_thread(dpa, drain, sizeof state);
  state.completions = thread.completion_handle;
  state.limit = ARMS | ACKS;
  run_thread(dpa, &thread, &state, sizeof state);
  CHECK(doca_dpa_mem_alloc(dpa, 8, &state.to));
  CHECK(doca_mmap_create(&mmap));
  CHECK(doca_mmap_set_dpa_memrange(mmap, dpa, state.to, 8));
  CHECK(doca_mmap_start(mmap)); /* @register */
  CHECK(doca_mmap_dev_get_dpa_handle(mmap, device, &state.to_key));
  CHECK(doca_rdma_create(device, &rdma));
  CHECK(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(rdma), dpa));
  CHECK(doca_rdma_dpa_completion_attach(rdma, thread.completion));
  CHECK(doca_ctx_start(doca_rdma_as_ctx(rdma)));
  CHECK(doca_rdma_get_dpa_handle(rdma, &state.queue));
  CHECK(doca_rdma_export(rdma, &ours, &size, &connection)); /* @export */
  size = swap_with_peer(peer, ours, size, theirs, sizeof theirs);
  CHECK(doca_rdma_connect(rdma, theirs, size, connection));
  CHECK(doca_dpa_rpc(dpa, rdma_receive, &unused, state.queue, state.to_key, state.to, 8));
  swap_with_peer(peer, "", 1, theirs, 1);
}

static void send_to_child(long count, const char* end) {
  int ends[2];
  char byte;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) exit(EXIT_FAILURE);
  const int is_child = fork() == 0;
  close(ends[!is_child]);
  connect_to_peer(ends[is_child]);
  if (is_child) {
    /* It goes when told to, or when its parent has. */
    if (read(ends[1], &byte, 1) == 1 && strcmp(end, "die") == 0) raise(SIGKILL);
    exit(EXIT_SUCCESS);
  }
  for (; count > 0; count--)
    CHECK(doca_dpa_rpc(dpa, send_word, &unused, state.queue, state.to_key, state.to, FLUSH));
  wait_until_above(0);
  if (strcmp(end, "stay") != 0 && write(ends[0], "", 1) == 1) wait(NULL);
  printf("key %u %x\n", state.to_key, state.to_key);
  say("ready");
}

int main(int argc, char** argv) {
  if (argc == 4) {
    send_to_child(strtol(argv[2], NULL, 10), argv[3]);
  } else {
    pin();
  }
  wait_until_above(99);
}
