#include <doca_rdmi_dev_connection.h>
#include <doca_rdmi_dev_cqe.h>
#include <doca_rdmi_dev_poster.h>

#include "request.h"

__dpa_rpc__ uint64_t get_qp(uint64_t poster, uint64_t connection) {
  return softdpa_rdmi_dev_poster_get_qp(poster, connection);
}

__dpa_rpc__ uint64_t get_info(uint64_t connection, uint64_t info) {
  return softdpa_rdmi_dev_connection_get_info(connection, (struct softdpa_rdmi_info*)info);
}

__dpa_rpc__ uint64_t claim(uint64_t connection) {
  return softdpa_rdmi_dev_connection_post_recv(connection);
}

__dpa_global__ void claim_in_kernel(uint64_t connection) {
  softdpa_rdmi_dev_connection_post_recv(connection);
}

__dpa_rpc__ uint64_t count_entries(uint64_t poster) {
  return softdpa_rdmi_dev_poster_get_num_cqes(poster);
}

__dpa_rpc__ uint64_t post_entries(uint64_t poster, uint64_t entries, uint32_t count, uint32_t key) {
  for (uint32_t i = 0; i < count; i++) {
    softdpa_rdmi_cqe_init((struct softdpa_rdmi_cqe*)entries + i, DOCA_DPA_DEV_COMP_RECV_SEND_IMM,
                          0x123456, i, 100 + i, 0xabcd);
  }
  return softdpa_rdmi_dev_poster_post(poster, entries, count, key);
}

static uint32_t post_and_commit(uint64_t qp, const struct request* request) {
  struct doca_dpa_dev_verbs_sge piece = {request->local, request->length, request->key};
  struct doca_dpa_dev_verbs_send_wr wr = {.sg_list = &piece,
                                          .rdma_remote_addr = request->remote,
                                          .atomic_remote_addr = request->remote,
                                          .atomic_compare_add = request->operand,
                                          .sg_num_sge = 1,
                                          .rdma_rkey = request->remote_key,
                                          .atomic_rkey = request->remote_key,
                                          .imm_data = request->operand,
                                          .send_flags = DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED,
                                          .opcode = request->opcode};
  const uint32_t number = doca_dpa_dev_verbs_qp_post_send_wr(qp, &wr);
  doca_dpa_dev_verbs_qp_commit_send(qp);
  return number;
}

__dpa_rpc__ uint64_t post_request(uint64_t qp, uint64_t request) {
  return post_and_commit(qp, (struct request*)request);
}

__dpa_global__ void post_in_kernel(uint64_t qp, uint64_t request) {
  post_and_commit(qp, (struct request*)request);
}

__dpa_rpc__ uint64_t post_verbs_receive(uint64_t qp) {
  struct doca_dpa_dev_verbs_recv_wr wr = {0};
  return doca_dpa_dev_verbs_qp_post_recv_wr(qp, &wr);
}

static uint32_t next_type(uint64_t completions) {
  doca_dpa_dev_completion_element_t element;
  while (!doca_dpa_dev_get_completion(completions, &element)) {
  }
  const uint32_t type = doca_dpa_dev_get_completion_type(element);
  doca_dpa_dev_completion_ack(completions, 1);
  return type;
}

/* Keeps two requests in flight until one fails, and then waits for a message. */
__dpa_global__ void stream_writes(uint64_t address) {
  volatile struct stream* stream = (struct stream*)address;
  const struct request* request = (struct request*)address;
  post_and_commit(stream->qp, request);
  do {
    post_and_commit(stream->qp, request);
    stream->written++;
  } while ((stream->send_end = next_type(stream->sends)) == DOCA_DPA_DEV_COMP_SEND);
  stream->receive_end = next_type(stream->receives);
}
