/* Device code builds an RDMA write by hand, and its immediate wakes a DPA thread at the other end.
 * Usage: doca_dpa_verbs_initiator_target [-pf_dev DEVICE] [-rdma_dev DEVICE] */
#include "../common/peer_state.h"
#include "../common/verbs.h"

extern doca_dpa_func_t expect_write, initiate, on_completion;

struct end {
  struct thread thread;
  struct dpa_qp qp;
  struct doca_mmap* mmap;
  doca_dpa_dev_mmap_t key;
};

static struct end start_end(const struct verbs* verbs) {
  const struct network* network = &verbs->network;
  struct end end = {.thread = start_thread(network->dpa, on_completion, sizeof(struct peer_state))};
  end.qp = create_qp(verbs, &end.thread);
  end.mmap = register_memory(network, end.thread.state, sizeof(struct peer_state), &end.key);
  struct peer_state state = {.device = network->dpa_handle,
                             .queue = end.qp.handle,
                             .completion = end.thread.completion_handle,
                             .done = network->done_handle,
                             .key = end.key};
  run_thread(network->dpa, &end.thread, &state, sizeof state);
  return end;
}

static void destroy_end(const struct verbs* verbs, const struct end* end) {
  CHECK(doca_dpa_thread_stop(end->thread.thread));
  destroy_qp(verbs, &end->qp);
  CHECK(doca_mmap_destroy(end->mmap));
  destroy_thread(verbs->network.dpa, &end->thread);
}

int main(int argc, char** argv) {
  const struct verbs verbs = start_verbs(argc, argv);
  const struct end initiator = start_end(&verbs), target = start_end(&verbs);
  connect_qp(&verbs, &initiator.qp, &target.qp.address);
  connect_qp(&verbs, &target.qp, &initiator.qp.address);

  uint64_t unused;
  const uint64_t word = 42,
                 destination = target.thread.state + offsetof(struct peer_state, incoming);
  CHECK(doca_dpa_rpc(verbs.network.dpa, expect_write, &unused, target.thread.state));
  CHECK(doca_dpa_rpc(verbs.network.dpa, initiate, &unused, initiator.thread.state, word,
                     destination, target.key));
  CHECK(doca_sync_event_wait_gt(verbs.network.done, 1, UINT64_MAX));

  destroy_end(&verbs, &initiator);
  destroy_end(&verbs, &target);
  destroy_verbs(&verbs);
  return EXIT_SUCCESS;
}
