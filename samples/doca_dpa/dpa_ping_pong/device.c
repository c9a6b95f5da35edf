#include "../common/rdma_device.h"

__dpa_rpc__ uint64_t serve(doca_dpa_dev_uintptr_t ping, doca_dpa_dev_uintptr_t pong,
                           uint64_t strokes) {
  post_receive(enter(pong));
  post_receive(enter(ping));
  send_word(enter(ping), strokes - 1);
  return 0;
}

/* Both threads run this. The word counts the strokes that are left. */
__dpa_global__ void play(doca_dpa_dev_uintptr_t address) {
  struct peer_state* state = enter(address);
  for (uint64_t left; receive_word(state, &left);) {
    if (left > 0) send_word(state, left - 1);
    doca_dpa_dev_sync_event_update_add(state->done, 1);
  }
  sleep_until_completion(state);
}
