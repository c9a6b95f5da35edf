#include <doca_dpa_dev_buf.h>
#include <doca_rdmi_dev_connection.h>
#include <doca_rdmi_dev_poster.h>
#include <dpaintrin.h>
#include <string.h>

#include "state.h"

static doca_dpa_dev_completion_type_t next_completion(doca_dpa_dev_completion_t completions) {
  doca_dpa_dev_completion_element_t element;
  while (!doca_dpa_dev_get_completion(completions, &element)) {
  }
  const doca_dpa_dev_completion_type_t type = doca_dpa_dev_get_completion_type(element);
  doca_dpa_dev_completion_ack(completions, 1);
  return type;
}

/* Posts one signalled request, and returns whether it has succeeded. */
static int transfer(const struct state* state, enum doca_dpa_dev_verbs_send_wr_opcode opcode,
                    void* local, uint32_t size) {
  const doca_dpa_dev_verbs_qp_t qp =
      softdpa_rdmi_dev_poster_get_qp(state->poster, state->connection);
  struct doca_dpa_dev_verbs_sge piece = {(uint64_t)local, size, state->key};
  struct doca_dpa_dev_verbs_send_wr request = {0};
  doca_dpa_dev_verbs_send_wr_set_opcode(&request, opcode);
  doca_dpa_dev_verbs_send_wr_set_send_flags(&request, DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED);
  doca_dpa_dev_verbs_send_wr_set_sg_list(&request, &piece);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&request, 1);
  doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(&request, state->remote_address);
  doca_dpa_dev_verbs_send_wr_set_rdma_rkey(&request, state->remote_key);
  if (qp == 0 || doca_dpa_dev_verbs_qp_post_send_wr(qp, &request) == 0) return 0;
  doca_dpa_dev_verbs_qp_commit_send(qp);
  return next_completion(state->sends) == DOCA_DPA_DEV_COMP_SEND;
}

static enum step converse(struct state* state) {
  const uint64_t slot = softdpa_rdmi_dev_connection_post_recv(state->connection);
  for (int i = 0; i < BLOCK_BYTES; i++) state->written[i] = BLOCK_BYTE(i);
  if (!transfer(state, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE, state->written, BLOCK_BYTES))
    return WRITING;
  if (!transfer(state, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_READ, state->read, BLOCK_BYTES))
    return READING;
  if (memcmp(state->written, state->read, BLOCK_BYTES) != 0) return COMPARING;
  state->request.wants_reply = 1;
  if (!transfer(state, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND, &state->request,
                sizeof state->request))
    return SENDING;
  if (next_completion(state->receives) != DOCA_DPA_DEV_COMP_RECV_SEND) return RECEIVING;

  /* The window is host memory. */
  struct softdpa_rdmi_info info;
  softdpa_rdmi_dev_connection_get_info(state->connection, &info);
  __dpa_thread_window_read_inv();
  state->reply = *(struct message*)doca_dpa_dev_mmap_get_external_ptr(info.mkey, slot);
  return FINISHED;
}

__dpa_global__ void initiate(doca_dpa_dev_uintptr_t address) {
  struct state* state = (struct state*)address;
  state->step = converse(state);
}
