#include <doca_dpa_dev_rdma.h>

#include "state.h"

__dpa_rpc__ uint64_t expect_target(uint64_t address) {
  struct state* state = (struct state*)address;
  doca_dpa_dev_rdma_post_receive(state->rdma, state->key, (uint64_t)state->target,
                                 sizeof state->target);
  return 0;
}

/* The peer's first message says where to write. Its second, which is empty, wants no answer. */
__dpa_global__ void on_message(uint64_t address) {
  struct state* state = (struct state*)address;
  doca_dpa_dev_completion_element_t element;
  while (doca_dpa_dev_get_completion(state->completion, &element)) {
    if (doca_dpa_dev_get_completion_type(element) == DOCA_DPA_DEV_COMP_RECV_SEND &&
        state->target[0] != 0) {
      for (uint32_t i = 0; i < KERNEL_BYTES; i++) state->bytes[i] = pattern_at(KERNEL_SEED, i);
      doca_dpa_dev_rdma_post_write_imm(state->rdma, 0, state->target[1], state->target[0],
                                       state->key, (uint64_t)state->bytes, KERNEL_BYTES,
                                       KERNEL_SEED, DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
      state->target[0] = 0;
      doca_dpa_dev_rdma_post_receive(state->rdma, state->key, 0, 0);
    }
    doca_dpa_dev_completion_ack(state->completion, 1);
  }
  doca_dpa_dev_completion_request_notification(state->completion);
  doca_dpa_dev_thread_reschedule();
}
