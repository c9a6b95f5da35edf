/* Two DPA threads send a word back and forth over RDMA, with no help from the host.
 * Usage: doca_dpa_ping_pong [-pf_dev DEVICE] [-rdma_dev DEVICE] */
#include "../common/rdma.h"

extern doca_dpa_func_t serve, play;

int main(int argc, char** argv) {
  const uint64_t strokes = 1000;
  const struct network network = start_network_from(argc, argv);
  const struct rdma_peer ping = start_rdma_peer(&network, play);
  const struct rdma_peer pong = start_rdma_peer(&network, play);
  connect_rdma_peers(&ping, &pong);

  uint64_t unused;
  CHECK(doca_dpa_rpc(network.dpa, serve, &unused, ping.thread.state, pong.thread.state, strokes));
  CHECK(doca_sync_event_wait_gt(network.done, strokes - 1, UINT64_MAX));

  /* The host can see how far a thread has come. This call is softdpa's own. */
  uint64_t produced, read, acked;
  CHECK(softdpa_dpa_completion_get_counts(pong.thread.completion, &produced, &read, &acked));
  printf("%lu strokes; pong's completions: %lu produced, %lu read, %lu acked\n", strokes, produced,
         read, acked);

  destroy_rdma_peer(&network, &ping);
  destroy_rdma_peer(&network, &pong);
  destroy_network(&network);
  return EXIT_SUCCESS;
}
