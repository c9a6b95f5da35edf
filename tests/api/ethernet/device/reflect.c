#include <doca_dpa_dev.h>
#include <doca_dpa_dev_verbs.h>

#define BUFFER_SIZE 2048

/* Fills the whole ring, so that its entries can be offered again as they stand. */
__dpa_rpc__ uint64_t post_receives(doca_dpa_dev_verbs_eth_rq_t rq, uint64_t buffers, uint32_t key) {
  uintptr_t ring = 0;
  uint32_t entries = 0;
  uint32_t stride = 0;
  doca_dpa_dev_verbs_eth_rq_get_wq(rq, &ring, &entries, &stride);
  for (uint64_t i = 0; i < entries; ++i) {
    struct doca_dpa_dev_verbs_sge sge = {buffers + i * BUFFER_SIZE, BUFFER_SIZE, key};
    struct doca_dpa_dev_verbs_recv_wr wr;
    doca_dpa_dev_verbs_recv_wr_set_sg_list(&wr, &sge);
    doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(&wr, 1);
    doca_dpa_dev_verbs_eth_rq_post_recv_wr(rq, &wr);
  }
  doca_dpa_dev_verbs_eth_rq_commit_recv(rq);
  return entries;
}

/* Waits for a frame, and sends the first `length` bytes of `buffer`. Returns what the post did. */
__dpa_rpc__ uint64_t reflect(doca_dpa_dev_verbs_eth_rq_t rq, doca_dpa_dev_verbs_eth_sq_t sq,
                             doca_dpa_dev_completion_t completions, uint64_t buffer, uint32_t key,
                             uint32_t length) {
  doca_dpa_dev_completion_element_t element;
  while (!doca_dpa_dev_get_completion(completions, &element)) continue;
  doca_dpa_dev_completion_ack(completions, 1);

  struct doca_dpa_dev_verbs_sge sge = {buffer, length, key};
  struct doca_dpa_dev_verbs_send_wr wr;
  doca_dpa_dev_verbs_send_wr_set_sg_list(&wr, &sge);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&wr, 1);
  doca_dpa_dev_verbs_send_wr_set_opcode(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND);
  doca_dpa_dev_verbs_send_wr_set_send_flags(&wr, 0);
  doca_dpa_dev_verbs_send_wr_set_fence_mode(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE);
  const uint32_t posted = doca_dpa_dev_verbs_eth_sq_post_send_wr(sq, &wr);
  doca_dpa_dev_verbs_eth_sq_commit_send(sq);
  doca_dpa_dev_verbs_eth_rq_post_recv_raw_ack(rq, 1);
  doca_dpa_dev_verbs_eth_rq_commit_recv(rq);
  return posted;
}

__dpa_rpc__ uint64_t queue_numbers(doca_dpa_dev_verbs_eth_rq_t rq, doca_dpa_dev_verbs_eth_sq_t sq) {
  return (uint64_t)doca_dpa_dev_verbs_eth_rq_get_rqn(rq) << 32 |
         doca_dpa_dev_verbs_eth_sq_get_sqn(sq);
}
