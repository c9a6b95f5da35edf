/* Usage: echo_bench THREADS ROUND_TRIPS
 * Two processes have that many DPA threads each, with a QP each. Every pair makes that many round
 * trips of 8 bytes. Prints the microseconds for each round trip, of all pairs together. */
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../../samples/doca_dpa/common/rdma.h"

extern doca_dpa_func_t bounce, prepare, begin;

enum { MAX_THREADS = 256 };

static double microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

/* Sends a message to the other process, and takes its. */
static size_t swap(int other, const void* out, size_t size, void* in, size_t room) {
  const ssize_t got = write(other, out, size) < 0 ? -1 : read(other, in, room);
  if (got <= 0) check(DOCA_ERROR_NOT_CONNECTED, "talking to the other process");
  return got;
}

int main(int argc, char** argv) {
  const uint64_t threads = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
  int sockets[2];
  if (threads == 0 || threads > MAX_THREADS || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) != 0)
    return 2;
  const uint64_t round_trips = strtoul(argv[2], NULL, 10);
  const int is_client = fork() != 0;
  const int other = sockets[is_client];
  close(sockets[!is_client]);

  const struct network network = start_network(NULL, NULL);
  static struct rdma_peer peers[MAX_THREADS];
  char message[4096];
  uint64_t unused;
  for (uint64_t i = 0; i < threads; i++) {
    peers[i] = start_rdma_peer(&network, bounce);
    const size_t size =
        swap(other, peers[i].details, peers[i].details_size, message, sizeof message);
    CHECK(doca_rdma_connect(peers[i].rdma, message, size, peers[i].connection));
    CHECK(doca_dpa_rpc(network.dpa, prepare, &unused, peers[i].thread.state));
  }
  swap(other, "ready", 5, message, sizeof message);
  if (is_client) {
    const double start = microseconds();
    for (uint64_t i = 0; i < threads; i++)
      CHECK(doca_dpa_rpc(network.dpa, begin, &unused, peers[i].thread.state, round_trips));
    CHECK(doca_sync_event_wait_gt(network.done, threads - 1, UINT64_MAX));
    printf("%.2f\n", (microseconds() - start) / (double)(threads * round_trips));
  }
  swap(other, "done", 4, message, sizeof message);
  for (uint64_t i = 0; i < threads; i++) destroy_rdma_peer(&network, &peers[i]);
  destroy_network(&network);
  if (is_client) wait(NULL);
  return EXIT_SUCCESS;
}
