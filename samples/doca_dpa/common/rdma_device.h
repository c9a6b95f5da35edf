/* Sending and receiving one word, for the kernel of a struct rdma_peer. */
#pragma once

#include <doca_dpa_dev_rdma.h>

#include "peer_state.h"

/* Each activation and RPC must choose the device before it touches the queues. */
static inline struct peer_state* enter(doca_dpa_dev_uintptr_t address) {
  struct peer_state* state = (struct peer_state*)address;
  doca_dpa_dev_device_set(state->device);
  return state;
}

static inline void post_receive(struct peer_state* state) {
  doca_dpa_dev_rdma_post_receive(state->queue, state->key, (uint64_t)&state->incoming,
                                 sizeof state->incoming);
}

/* On the first connection. It asks for no completion, so every element is a receive or an error. */
static inline void send_word(struct peer_state* state, uint64_t word) {
  state->outgoing = word;
  doca_dpa_dev_rdma_post_send(
      state->queue, 0, state->key, (uint64_t)&state->outgoing, sizeof word,
      DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
}

/* If a word has come, takes it, and posts a receive for the next. */
static inline bool receive_word(struct peer_state* state, uint64_t* word) {
  doca_dpa_dev_completion_element_t element;
  if (!doca_dpa_dev_get_completion(state->completion, &element)) return false;
  const bool received = doca_dpa_dev_get_completion_type(element) == DOCA_DPA_DEV_COMP_RECV_SEND;
  doca_dpa_dev_completion_ack(state->completion, 1);
  if (!received) return false;
  *word = state->incoming;
  post_receive(state);
  return true;
}

/* Without the request, no later completion would wake the thread. */
static inline void sleep_until_completion(const struct peer_state* state) {
  doca_dpa_dev_completion_request_notification(state->completion);
  doca_dpa_dev_thread_reschedule();
}
