/* Every rank's DPA writes a block into every rank's host memory. MPI only introduces the ranks.
 * Usage: mpirun -np N softdpa run [--address auto] -- doca_dpa_all_to_all
 *            [-words WORDS_IN_A_BLOCK] [-pf_dev DEVICE] [-rdma_dev DEVICE] */
#include <doca_ctx.h>
#include <doca_rdma.h>
#include <mpi.h>
#include <stddef.h>

#include "../common/network.h"
#include "plan.h"

extern doca_dpa_func_t all_to_all;

enum { ROUNDS = 3, MAX_WORDS = 1 << 24 };

struct blob {
  size_t size;
  char bytes[1024];
};

/* What one rank tells another. */
struct introduction {
  struct blob connection, mmap;
  uint64_t block; /* Where the other is to write. */
};

struct rank {
  struct network network;
  size_t words;       /* In a block. */
  uint64_t *out, *in; /* Each has a block for each rank. */
  struct doca_mmap *mmap, *peer_mmaps[MAX_RANKS];
  struct doca_dpa_completion* completion;
  struct doca_rdma* rdma;
  struct plan plan;
};

static uint64_t word_of(uint64_t round, uint64_t from, uint64_t to, uint64_t index) {
  return round << 56 | from << 44 | to << 32 | index;
}

static void keep(struct blob* blob, const void* bytes, size_t size) {
  if (size > sizeof blob->bytes) check(DOCA_ERROR_TOO_BIG, "keeping a descriptor");
  memcpy(blob->bytes, bytes, size);
  blob->size = size;
}

static void map_blocks(struct rank* self) {
  const size_t count = self->plan.ranks * self->words;
  self->out = calloc(2 * count, sizeof *self->out);
  if (self->out == NULL) check(DOCA_ERROR_NO_MEMORY, "calloc");
  self->in = self->out + count;
  CHECK(doca_mmap_create(&self->mmap));
  CHECK(doca_mmap_set_permissions(self->mmap,
                                  DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_RDMA_WRITE));
  CHECK(doca_mmap_set_memrange(self->mmap, self->out, 2 * count * sizeof *self->out));
  CHECK(doca_mmap_add_dev(self->mmap, self->network.device));
  CHECK(doca_mmap_start(self->mmap));
  CHECK(doca_mmap_dev_get_dpa_handle(self->mmap, self->network.device, &self->plan.key));
}

static void start_rdma(struct rank* self) {
  struct plan* plan = &self->plan;
  CHECK(doca_dpa_completion_create(self->network.dpa, 2 * plan->ranks, &self->completion));
  CHECK(doca_dpa_completion_start(self->completion));
  CHECK(doca_dpa_completion_get_dpa_handle(self->completion, &plan->completion));
  CHECK(doca_rdma_create(self->network.device, &self->rdma));
  CHECK(doca_rdma_set_permissions(self->rdma, DOCA_ACCESS_FLAG_RDMA_WRITE));
  CHECK(doca_rdma_set_max_num_connections(self->rdma, plan->ranks));
  CHECK(doca_rdma_set_recv_queue_size(self->rdma, plan->ranks));
  CHECK(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(self->rdma), self->network.dpa));
  CHECK(doca_rdma_dpa_completion_attach(self->rdma, self->completion));
  CHECK(doca_ctx_start(doca_rdma_as_ctx(self->rdma)));
  CHECK(doca_rdma_get_dpa_handle(self->rdma, &plan->rdma));
}

/* A rank is connected to itself too, so that no block is a special case. */
static void connect_ranks(struct rank* self) {
  static struct introduction told[MAX_RANKS], heard[MAX_RANKS];
  struct doca_rdma_connection* connections[MAX_RANKS] = {NULL};
  struct doca_dev* device = self->network.device;
  const uint32_t ranks = self->plan.ranks;
  for (uint32_t peer = 0; peer < ranks; peer++) {
    const void* bytes;
    size_t size;
    CHECK(doca_rdma_export(self->rdma, &bytes, &size, &connections[peer]));
    keep(&told[peer].connection, bytes, size);
    CHECK(doca_mmap_export_rdma(self->mmap, device, &bytes, &size));
    keep(&told[peer].mmap, bytes, size);
    told[peer].block = (uint64_t)(self->in + peer * self->words);
  }
  MPI_Alltoall(told, sizeof *told, MPI_BYTE, heard, sizeof *heard, MPI_BYTE, MPI_COMM_WORLD);
  for (uint32_t peer = 0; peer < ranks; peer++) {
    const struct introduction* other = &heard[peer];
    struct transfer* transfer = &self->plan.transfers[peer];
    CHECK(doca_rdma_connect(self->rdma, other->connection.bytes, other->connection.size,
                            connections[peer]));
    CHECK(doca_rdma_connection_get_id(connections[peer], &transfer->connection));
    CHECK(doca_mmap_create_from_export(NULL, other->mmap.bytes, other->mmap.size, device,
                                       &self->peer_mmaps[peer]));
    CHECK(doca_mmap_dev_get_dpa_handle(self->peer_mmaps[peer], device, &transfer->peer_key));
    transfer->from = (uint64_t)(self->out + peer * self->words);
    transfer->to = other->block;
  }
}

/* Rounds count from 1. Returns how many words are wrong. */
static uint64_t exchange(struct rank* self, doca_dpa_dev_uintptr_t plan, uint64_t round) {
  const size_t words = self->words, count = self->plan.ranks * words;
  for (size_t i = 0; i < count; i++) {
    self->out[i] = word_of(round, self->plan.rank, i / words, i % words);
  }
  MPI_Barrier(MPI_COMM_WORLD); /* All are connected, and have done with the last round's blocks. */
  CHECK(doca_dpa_kernel_launch_update_set(self->network.dpa, NULL, 0, self->network.done, round, 1,
                                          all_to_all, plan));
  CHECK(doca_sync_event_wait_eq(self->network.done, round, UINT64_MAX));
  uint32_t failures;
  CHECK(doca_dpa_d2h_memcpy(self->network.dpa, &failures, plan + offsetof(struct plan, failures),
                            sizeof failures));
  if (failures != 0) check(DOCA_ERROR_IO_FAILED, "a write");
  uint64_t wrong = 0;
  for (size_t i = 0; i < count; i++) {
    wrong += self->in[i] != word_of(round, i / words, self->plan.rank, i % words);
  }
  return wrong;
}

static void destroy_rank(struct rank* self) {
  CHECK(doca_ctx_stop(doca_rdma_as_ctx(self->rdma)));
  CHECK(doca_rdma_destroy(self->rdma));
  CHECK(doca_dpa_completion_destroy(self->completion));
  for (uint32_t peer = 0; peer < self->plan.ranks; peer++) {
    CHECK(doca_mmap_destroy(self->peer_mmaps[peer]));
  }
  CHECK(doca_mmap_destroy(self->mmap));
  free(self->out);
  destroy_network(&self->network);
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* given = option(argc, argv, "-words");
  char* rest = "";
  const size_t words = given != NULL ? strtoul(given, &rest, 10) : 4096;
  if (ranks > MAX_RANKS || words == 0 || words > MAX_WORDS || *rest != '\0') {
    fprintf(stderr, "this takes up to %d ranks, and -words from 1 to %d\n", MAX_RANKS, MAX_WORDS);
    return EXIT_FAILURE;
  }

  struct rank self = {.network = start_network_from(argc, argv), .words = words};
  self.plan = (struct plan){.device = self.network.dpa_handle,
                            .block_bytes = words * sizeof *self.out,
                            .rank = rank,
                            .ranks = ranks};
  map_blocks(&self);
  start_rdma(&self);
  connect_ranks(&self);
  doca_dpa_dev_uintptr_t plan;
  CHECK(doca_dpa_mem_alloc(self.network.dpa, sizeof self.plan, &plan));
  CHECK(doca_dpa_h2d_memcpy(self.network.dpa, plan, &self.plan, sizeof self.plan));

  uint64_t wrong = 0;
  for (uint64_t round = 1; round <= ROUNDS; round++) wrong += exchange(&self, plan, round);
  /* This also keeps each rank's queues until no other can need to send something again. */
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("%d ranks exchanged blocks of %zu words %d times; %lu words were wrong\n", ranks, words,
           ROUNDS, wrong);
  }
  CHECK(doca_dpa_mem_free(self.network.dpa, plan));
  destroy_rank(&self);
  MPI_Finalize();
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
