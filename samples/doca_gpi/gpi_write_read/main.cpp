// A GPU kernel writes a block to another process, and reads it back. The other process is this
// program with -listen, whose kernel waits for a signal; or one of the responders in ../doca_rdmi.
// Usage: doca_gpi_write_read -listen ADDRESS | -connect ADDRESS [-device DEVICE]
#include <softdpa_conn_info.h>

#include <cstddef>

#include "../../doca_rdmi/common/protocol.h"
#include "../common/node.h"

struct Memory {
  uint8_t written[BLOCK_BYTES];
  uint8_t read[BLOCK_BYTES];
  message request;
  doca_error_t status;
  unsigned good_bytes;
};

constexpr unsigned threads = 32;

__device__ void count_good_bytes(Memory* memory, const uint8_t* block) {
  unsigned good = 0;
  for (unsigned i = threadIdx.x; i < BLOCK_BYTES; i += blockDim.x)
    good += block[i] == BLOCK_BYTE(i);
  atomicAdd(&memory->good_bytes, good);
}

__device__ doca_error_t write_and_read(doca_gpu_gpi_channel* channel, bool peer_is_gpi) {
  softdpa_gpi_opts opts;
  opts.counter = 0;
  opts.signal = peer_is_gpi ? 0 : -1;
  softdpa_gpi_dev_put(channel, 0, bind_id, 0, bind_id, offsetof(Memory, written), BLOCK_BYTES,
                      opts);
  if (const doca_error_t status = softdpa_gpi_dev_wait_counter(channel, 0, 1)) return status;
  softdpa_gpi_dev_get(channel, 0, bind_id, 0, bind_id, offsetof(Memory, read), BLOCK_BYTES);
  // Others have no signals, and look at their block when a message comes.
  if (!peer_is_gpi)
    softdpa_gpi_dev_send(channel, 0, bind_id, offsetof(Memory, request), sizeof(message));
  return softdpa_gpi_dev_flush(channel, 0);
}

__global__ void initiate(doca_gpu_gpi_channel* channel, Memory* memory, bool peer_is_gpi) {
  for (unsigned i = threadIdx.x; i < BLOCK_BYTES; i += blockDim.x)
    memory->written[i] = BLOCK_BYTE(i);
  __syncthreads();
  if (threadIdx.x == 0) memory->status = write_and_read(channel, peer_is_gpi);
  __syncthreads();
  count_good_bytes(memory, memory->read);
}

__global__ void respond(doca_gpu_gpi_channel* channel, Memory* memory) {
  if (threadIdx.x == 0) memory->status = softdpa_gpi_dev_wait_signal(channel, 0, 1);
  __syncthreads();
  count_good_bytes(memory, memory->written);
}

/// A verbs program knows nothing of DOCA's descriptions, so we convert both ways.
static void connect_to_verbs(const Node<Memory>& node, int peer) {
  const blob own = node.details(0);
  softdpa_conn_info info;
  CHECK(softdpa_conn_info_unpack(own.bytes, own.size, &info));
  plain_end end = {{}, info.qpn, info.psn, info.mtu_bytes, 0, 0};
  memcpy(end.gid, info.gid, sizeof end.gid);
  tell(peer, &end, sizeof end);

  hear(peer, &end, sizeof end);
  info = {{}, end.qpn, end.psn, end.mtu_bytes, 0};
  memcpy(info.gid, end.gid, sizeof end.gid);
  blob theirs;
  size_t size = sizeof theirs.bytes;
  CHECK(softdpa_conn_info_pack(&info, theirs.bytes, &size));
  theirs.size = size;
  node.connect(0, theirs);
  CHECK(softdpa_gpi_domain_attach_remote_mr(node.domain, 0, end.address, BLOCK_BYTES, end.rkey,
                                            bind_id));
}

int main(int argc, char** argv) {
  const char* const here = option(argc, argv, "-listen");
  const char* const there = option(argc, argv, "-connect");
  require((here == nullptr) != (there == nullptr),
          "start; give -listen ADDRESS or -connect ADDRESS");
  Node<Memory> node(option(argc, argv, "-device"), 1);
  const int peer = here != nullptr ? answer(listen_at(here), here) : dial(there);

  char kind = GPI_RESPONDER;
  here != nullptr ? tell(peer, &kind, 1) : hear(peer, &kind, 1);
  if (kind == VERBS_RESPONDER) {
    connect_to_verbs(node, peer);
  } else {
    const blob own = node.details(0);
    tell(peer, &own, sizeof own);
    node.connect(0, hear_blob(peer));
    here != nullptr ? node.tell_memory(peer) : node.hear_memory(0, peer);
  }
  meet(peer);

  if (here != nullptr) {
    CHECK(softdpa_gpu_launch(1, threads, respond, node.gpu_channel, node.gpu_memory));
  } else {
    CHECK(softdpa_gpu_launch(1, threads, initiate, node.gpu_channel, node.gpu_memory,
                             kind == GPI_RESPONDER));
  }
  check(node.memory->status, "the kernel");
  printf("The %s %u of %d bytes as expected.\n",
         here != nullptr ? "responder holds" : "kernel read back", node.memory->good_bytes,
         BLOCK_BYTES);
  meet(peer);
  return node.memory->good_bytes == BLOCK_BYTES ? EXIT_SUCCESS : EXIT_FAILURE;
}
