#include "../../samples/doca_dpa/common/rdma_device.h"

/* The word counts the messages that are left. The client gets the even ones, and ends on 0. */
__dpa_global__ void bounce(doca_dpa_dev_uintptr_t address) {
  struct peer_state* state = enter(address);
  for (uint64_t left; receive_word(state, &left);) {
    left > 0 ? send_word(state, left - 1) : doca_dpa_dev_sync_event_update_add(state->done, 1);
  }
  sleep_until_completion(state);
}

__dpa_rpc__ uint64_t prepare(doca_dpa_dev_uintptr_t address) {
  post_receive(enter(address));
  return 0;
}

__dpa_rpc__ uint64_t begin(doca_dpa_dev_uintptr_t address, uint64_t round_trips) {
  send_word(enter(address), 2 * round_trips - 1);
  return 0;
}
