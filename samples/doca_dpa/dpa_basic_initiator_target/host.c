/* An RPC sends a word over RDMA, and its arrival wakes a DPA thread.
 * Usage: doca_dpa_basic_initiator_target [-pf_dev DEVICE] [-rdma_dev DEVICE] */
#include "../common/rdma.h"

extern doca_dpa_func_t expect_word, initiate, on_completion;

int main(int argc, char** argv) {
  const uint64_t word = 42;
  const struct network network = start_network_from(argc, argv);
  const struct rdma_peer initiator = start_rdma_peer(&network, on_completion);
  const struct rdma_peer target = start_rdma_peer(&network, on_completion);
  connect_rdma_peers(&initiator, &target);

  uint64_t unused;
  CHECK(doca_dpa_rpc(network.dpa, expect_word, &unused, target.thread.state));
  CHECK(doca_dpa_rpc(network.dpa, initiate, &unused, initiator.thread.state, word));
  CHECK(doca_sync_event_wait_eq(network.done, word, UINT64_MAX));

  destroy_rdma_peer(&network, &initiator);
  destroy_rdma_peer(&network, &target);
  destroy_network(&network);
  return EXIT_SUCCESS;
}
