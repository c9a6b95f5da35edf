// A ring all-reduce: every process ends with the sum of all their vectors, and once the kernels run
// no host takes part. With no arguments it makes four processes on this machine.
// Usage: doca_gpi_all_reduce [-rank R -ranks N -listen ADDRESS -next ADDRESS] [-device DEVICE]
#include <sys/wait.h>

#include <cstddef>

#include "../common/node.h"

constexpr unsigned most_ranks = 16;
constexpr unsigned chunk_values = 4096;  ///< A vector has a chunk for each rank.
constexpr unsigned threads = 16;
constexpr uint32_t next = 0, previous = 1;  ///< The endpoints.

using Chunk = uint32_t[chunk_values];

struct Memory {
  Chunk values[most_ranks];
  /// One for each step, so that no rank can overwrite what its neighbour has yet to read.
  Chunk arrivals[2 * (most_ranks - 1)];
  doca_error_t status;
};

/// In the first half of the steps each chunk goes round and gathers its sum, and in the second that
/// sum goes round. Every thread moves a slice of its own, so all share the channel.
__global__ void all_reduce(doca_gpu_gpi_channel* channel, Memory* memory, unsigned rank,
                           unsigned ranks) {
  const unsigned slice = chunk_values / blockDim.x, first = threadIdx.x * slice;
  softdpa_gpi_opts opts;
  opts.signal = threadIdx.x;
  doca_error_t status = DOCA_SUCCESS;
  for (unsigned step = 0; step < 2 * (ranks - 1) && status == DOCA_SUCCESS; ++step) {
    const unsigned sent = (rank + 2 * ranks - step) % ranks, received = (sent + ranks - 1) % ranks;
    softdpa_gpi_dev_put(
        channel, next, bind_id,
        offsetof(Memory, arrivals) + step * sizeof(Chunk) + first * sizeof(uint32_t), bind_id,
        sent * sizeof(Chunk) + first * sizeof(uint32_t), slice * sizeof(uint32_t), opts);
    status = softdpa_gpi_dev_wait_signal(channel, opts.signal, step + 1);
    // A later step changes what was sent, so the NIC must have done with it.
    if (status == DOCA_SUCCESS) status = softdpa_gpi_dev_flush(channel, next);
    for (unsigned i = first; i < first + slice; ++i) {
      uint32_t& value = memory->values[received][i];
      value = memory->arrivals[step][i] + (step < ranks - 1 ? value : 0);
    }
  }
  if (status != DOCA_SUCCESS) memory->status = status;
}

static uint32_t value_of(unsigned rank, unsigned index) {
  return (rank + 1) * 1000003 + index * (rank + 7);
}

/// Returns when both neighbours have come here.
static void meet_neighbours(const int (&peers)[2]) {
  char token = 0;
  for (const int peer : peers) tell(peer, &token, 1);
  for (const int peer : peers) hear(peer, &token, 1);
}

/// `peers` are sockets, by endpoint.
static int run_rank(const char* device, unsigned rank, unsigned ranks, const int (&peers)[2]) {
  Node<Memory> node(device, 2);
  for (const uint32_t endpoint : {next, previous}) {
    const blob own = node.details(endpoint);
    tell(peers[endpoint], &own, sizeof own);
  }
  node.tell_memory(peers[previous]);
  for (const uint32_t endpoint : {next, previous})
    node.connect(endpoint, hear_blob(peers[endpoint]));
  node.hear_memory(next, peers[next]);
  const unsigned count = ranks * chunk_values;
  for (unsigned i = 0; i < count; ++i)
    node.memory->values[i / chunk_values][i % chunk_values] = value_of(rank, i);
  meet_neighbours(peers);

  CHECK(softdpa_gpu_launch(1, threads, all_reduce, node.gpu_channel, node.gpu_memory, rank, ranks));
  check(node.memory->status, "the kernel");
  unsigned good = 0;
  for (unsigned i = 0; i < count; ++i) {
    uint32_t sum = 0;
    for (unsigned each = 0; each < ranks; ++each) sum += value_of(each, i);
    good += node.memory->values[i / chunk_values][i % chunk_values] == sum;
  }
  printf("Rank %u holds %u of %u sums as expected.\n", rank, good, count);
  meet_neighbours(peers);
  return good == count ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_four_ranks(const char* device) {
  constexpr unsigned ranks = 4;
  int links[ranks][2];  // From each rank to the next.
  for (auto& link : links) require(socketpair(AF_UNIX, SOCK_STREAM, 0, link) == 0, "make sockets");
  for (unsigned rank = 0; rank < ranks; ++rank) {
    const int peers[] = {links[rank][0], links[(rank + ranks - 1) % ranks][1]};
    const pid_t child = fork();
    require(child >= 0, "make a process");
    if (child == 0) {
      for (const auto& link : links) {
        for (const int end : link) {
          if (end != peers[next] && end != peers[previous]) close(end);
        }
      }
      return run_rank(device, rank, ranks, peers);
    }
  }
  for (const auto& link : links) close(link[0]), close(link[1]);
  int failures = 0;
  for (int status; wait(&status) > 0;) failures += status != 0;
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char** argv) {
  const char *device = option(argc, argv, "-device"), *rank = option(argc, argv, "-rank"),
             *ranks = option(argc, argv, "-ranks"), *here = option(argc, argv, "-listen"),
             *there = option(argc, argv, "-next");
  if (argc == (device != nullptr ? 3 : 1)) return run_four_ranks(device);
  require(rank != nullptr && ranks != nullptr && here != nullptr && there != nullptr,
          "start; give all of -rank, -ranks, -listen and -next, or none");
  const unsigned long own = strtoul(rank, nullptr, 10), all = strtoul(ranks, nullptr, 10);
  require(all >= 2 && all <= most_ranks && own < all, "start; there are 2 to 16 ranks, from 0");
  const int listener = listen_at(here);
  const int peers[] = {dial(there), answer(listener, here)};
  return run_rank(device, own, all, peers);
}
