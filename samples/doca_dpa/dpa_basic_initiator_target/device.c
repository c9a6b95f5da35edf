#include "../common/rdma_device.h"

__dpa_rpc__ uint64_t expect_word(doca_dpa_dev_uintptr_t target) {
  post_receive(enter(target));
  return 0;
}

__dpa_rpc__ uint64_t initiate(doca_dpa_dev_uintptr_t initiator, uint64_t word) {
  send_word(enter(initiator), word);
  return 0;
}

/* Hands each word that arrives to the host, as the value of the sync event. */
__dpa_global__ void on_completion(doca_dpa_dev_uintptr_t address) {
  struct peer_state* state = enter(address);
  for (uint64_t word; receive_word(state, &word);) {
    DOCA_DPA_DEV_LOG_INFO("The target received %lu\n", word);
    doca_dpa_dev_sync_event_update_set(state->done, word);
  }
  sleep_until_completion(state);
}
