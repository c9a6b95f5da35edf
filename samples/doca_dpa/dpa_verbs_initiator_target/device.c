#include <doca_dpa_dev_sync_event.h>
#include <doca_dpa_dev_verbs.h>

#include "../common/peer_state.h"

/* A write with an immediate takes one of the target's receives, though it puts no data there. */
__dpa_rpc__ uint64_t expect_write(doca_dpa_dev_uintptr_t target) {
  const struct peer_state* state = (struct peer_state*)target;
  struct doca_dpa_dev_verbs_sge nowhere = {.lkey = DOCA_DPA_DEV_VERBS_SGE_TERMINATING_LKEY};
  struct doca_dpa_dev_verbs_recv_wr request;
  doca_dpa_dev_device_set(state->device);
  doca_dpa_dev_verbs_recv_wr_set_sg_list(&request, &nowhere);
  doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(&request, 1);
  doca_dpa_dev_verbs_qp_post_recv_wr(state->queue, &request);
  doca_dpa_dev_verbs_qp_commit_recv(state->queue);
  return 0;
}

__dpa_rpc__ uint64_t initiate(doca_dpa_dev_uintptr_t initiator, uint64_t word,
                              uint64_t remote_address, uint32_t remote_key) {
  struct peer_state* state = (struct peer_state*)initiator;
  struct doca_dpa_dev_verbs_sge source = {
      .addr = (uint64_t)&state->outgoing, .length = sizeof word, .lkey = state->key};
  struct doca_dpa_dev_verbs_send_wr request;
  doca_dpa_dev_device_set(state->device);
  state->outgoing = word;
  doca_dpa_dev_verbs_send_wr_set_opcode(&request, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE_WITH_IMM);
  doca_dpa_dev_verbs_send_wr_set_send_flags(&request, DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED);
  doca_dpa_dev_verbs_send_wr_set_fence_mode(&request, DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE);
  doca_dpa_dev_verbs_send_wr_set_sg_list(&request, &source);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&request, 1);
  doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(&request, remote_address);
  doca_dpa_dev_verbs_send_wr_set_rdma_rkey(&request, remote_key);
  doca_dpa_dev_verbs_send_wr_set_imm_data(&request, 7);
  doca_dpa_dev_verbs_qp_post_send_wr(state->queue, &request);
  doca_dpa_dev_verbs_qp_commit_send(state->queue); /* Nothing moves until this. */
  return 0;
}

/* Both ends run this, and each gets one completion. */
__dpa_global__ void on_completion(doca_dpa_dev_uintptr_t address) {
  const struct peer_state* state = (struct peer_state*)address;
  doca_dpa_dev_completion_element_t element;
  doca_dpa_dev_device_set(state->device);
  while (doca_dpa_dev_get_completion(state->completion, &element)) {
    if (doca_dpa_dev_get_completion_type(element) == DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM) {
      DOCA_DPA_DEV_LOG_INFO("The target was written %lu, with the immediate %u\n", state->incoming,
                            doca_dpa_dev_get_completion_immediate(element));
    }
    doca_dpa_dev_completion_ack(state->completion, 1);
    doca_dpa_dev_sync_event_update_add(state->done, 1);
  }
  doca_dpa_dev_completion_request_notification(state->completion);
  doca_dpa_dev_thread_reschedule();
}
