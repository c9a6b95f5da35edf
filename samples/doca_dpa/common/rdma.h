/* One end of a DOCA RDMA connection whose data path is a DPA thread. */
#pragma once

#include <doca_ctx.h>
#include <doca_rdma.h>

#include "network.h"
#include "peer_state.h"
#include "thread.h"

struct rdma_peer {
  struct thread thread;
  struct doca_mmap* mmap;
  struct doca_rdma* rdma;
  struct doca_rdma_connection* connection;
  const void* details; /* What the other end needs to connect. */
  size_t details_size;
};

/* The kernel's argument is the address of a struct peer_state. */
static inline struct rdma_peer start_rdma_peer(const struct network* network,
                                               doca_dpa_func_t* kernel) {
  struct rdma_peer peer = {.thread = start_thread(network->dpa, kernel, sizeof(struct peer_state))};
  struct peer_state state = {.device = network->dpa_handle,
                             .completion = peer.thread.completion_handle,
                             .done = network->done_handle};
  peer.mmap = register_memory(network, peer.thread.state, sizeof state, &state.key);
  CHECK(doca_rdma_create(network->device, &peer.rdma));
  CHECK(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(peer.rdma), network->dpa));
  CHECK(doca_rdma_dpa_completion_attach(peer.rdma, peer.thread.completion));
  CHECK(doca_ctx_start(doca_rdma_as_ctx(peer.rdma)));
  CHECK(doca_rdma_get_dpa_handle(peer.rdma, &state.queue));
  CHECK(doca_rdma_export(peer.rdma, &peer.details, &peer.details_size, &peer.connection));
  run_thread(network->dpa, &peer.thread, &state, sizeof state);
  return peer;
}

static inline void connect_rdma_peers(const struct rdma_peer* a, const struct rdma_peer* b) {
  CHECK(doca_rdma_connect(a->rdma, b->details, b->details_size, a->connection));
  CHECK(doca_rdma_connect(b->rdma, a->details, a->details_size, b->connection));
}

static inline void destroy_rdma_peer(const struct network* network, const struct rdma_peer* peer) {
  /* The thread stops first, so that it cannot touch a queue that is gone. */
  CHECK(doca_dpa_thread_stop(peer->thread.thread));
  CHECK(doca_ctx_stop(doca_rdma_as_ctx(peer->rdma)));
  CHECK(doca_rdma_destroy(peer->rdma));
  CHECK(doca_mmap_destroy(peer->mmap));
  destroy_thread(network->dpa, &peer->thread);
}
