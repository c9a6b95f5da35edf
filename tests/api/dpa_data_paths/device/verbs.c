#include <doca_dpa_dev_verbs.h>

static uint32_t post(uint64_t qp, int opcode, uint32_t key, uint64_t remote, uint64_t local) {
  /* In two pieces where that is allowed. */
  const int whole = opcode == DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD;
  struct doca_dpa_dev_verbs_sge pieces[] = {{local, whole ? 8 : 3, key}, {local + 3, 5, key}};
  struct doca_dpa_dev_verbs_send_wr wr;
  doca_dpa_dev_verbs_send_wr_set_opcode(&wr, opcode);
  doca_dpa_dev_verbs_send_wr_set_send_flags(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED);
  doca_dpa_dev_verbs_send_wr_set_fence_mode(&wr, DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE);
  doca_dpa_dev_verbs_send_wr_set_sg_list(&wr, pieces);
  doca_dpa_dev_verbs_send_wr_set_sg_num_sge(&wr, whole ? 1 : 2);
  doca_dpa_dev_verbs_send_wr_set_imm_data(&wr, 0x1234);
  if (whole) {
    doca_dpa_dev_verbs_send_wr_set_atomic_rkey(&wr, key);
    doca_dpa_dev_verbs_send_wr_set_atomic_remote_addr(&wr, remote);
    doca_dpa_dev_verbs_send_wr_set_atomic_compare_add(&wr, 5);
  } else {
    doca_dpa_dev_verbs_send_wr_set_rdma_rkey(&wr, key);
    doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(&wr, remote);
  }
  return doca_dpa_dev_verbs_qp_post_send_wr(qp, &wr); /* @post */
}

__dpa_rpc__ uint64_t verbs_post(uint64_t qp, int opcode, uint32_t key, uint64_t remote,
                                uint64_t local, int commit) {
  const uint32_t number = post(qp, opcode, key, remote, local);
  if (commit) doca_dpa_dev_verbs_qp_commit_send(qp);
  return number;
}

/* `srq_type` is -1 for a queue pair. */
__dpa_rpc__ uint64_t verbs_receive(uint64_t queue, int srq_type, uint32_t key, uint64_t address) {
  struct doca_dpa_dev_verbs_sge pieces[] = {{address, 8, key},
                                            {0, 0, DOCA_DPA_DEV_VERBS_SGE_TERMINATING_LKEY}};
  struct doca_dpa_dev_verbs_recv_wr wr;
  doca_dpa_dev_verbs_recv_wr_set_sg_list(&wr, pieces);
  doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(&wr, 2);
  if (srq_type < 0) {
    const uint32_t number = doca_dpa_dev_verbs_qp_post_recv_wr(queue, &wr);
    doca_dpa_dev_verbs_qp_commit_recv(queue);
    return number;
  }
  const uint32_t number = doca_dpa_dev_verbs_srq_post_recv_wr(queue, srq_type, &wr);
  doca_dpa_dev_verbs_srq_commit_recv(queue);
  return number;
}

struct raw_data {
  uint32_t length, key;
  uint64_t address;
};

struct raw_send {
  uint32_t opcode, qp_and_segments, flags, immediate;
  struct raw_data data;
};

static struct raw_data raw_word(uint32_t key, uint64_t address) {
  return (struct raw_data){__builtin_bswap32(8), __builtin_bswap32(key),
                           __builtin_bswap64(address)};
}

/* Posts both ends of a send from entries of its own: through the library, or `by_hand` into the
 * ring. */
__dpa_rpc__ uint64_t verbs_raw(uint64_t qp, uint64_t peer, uint32_t key, uint64_t to, uint64_t from,
                               int by_hand) {
  struct raw_data receive = raw_word(key, to);
  doca_dpa_dev_verbs_qp_post_recv_raw_wqe(peer, &receive, sizeof receive);
  struct raw_send send = {__builtin_bswap32(DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND),
                          __builtin_bswap32(doca_dpa_dev_verbs_qp_get_qpn(qp) << 8 | 2),
                          __builtin_bswap32(8), 0, raw_word(key, from)};
  if (by_hand) {
    uintptr_t sends, receives;
    uint32_t blocks, entries, stride;
    doca_dpa_dev_verbs_qp_get_wq(qp, &sends, &blocks, &receives, &entries, &stride);
    uint32_t* record = doca_dpa_dev_verbs_qp_get_dbr_addr(qp);
    const uint32_t producer = __builtin_bswap32(record[1]);
    *(struct raw_send*)(sends + producer % blocks * 64UL) = send;
    record[1] = __builtin_bswap32(producer + 1);
  } else {
    doca_dpa_dev_verbs_qp_post_send_raw_wqe(qp, &send);
  }
  __dpa_thread_memory_writeback();
  doca_dpa_dev_verbs_qp_lw_commit_recv(peer);
  doca_dpa_dev_verbs_qp_lw_commit_send(qp);
  return doca_dpa_dev_verbs_qp_get_user_index(qp);
}

__dpa_rpc__ uint64_t verbs_receive_again(uint64_t qp, uint32_t count) {
  const uint32_t number = doca_dpa_dev_verbs_qp_post_recv_raw_ack(qp, count);
  doca_dpa_dev_verbs_qp_commit_recv(qp);
  return number;
}

__dpa_rpc__ uint64_t verbs_receive_quietly(uint64_t qp) {
  return doca_dpa_dev_verbs_qp_post_recv_raw_ack(qp, 1); /* @quietly */
}

/* The manual's way to back off. */
__dpa_global__ void verbs_stream(uint64_t qp, uint64_t completions, uint32_t key, uint64_t word,
                                 uint32_t count) {
  for (uint32_t sent = 0; sent < count; sent++) {
    do {
      doca_dpa_dev_completion_element_t element;
      while (doca_dpa_dev_get_completion(completions, &element))
        doca_dpa_dev_completion_ack(completions, 1);
      if (post(qp, DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD, key, word, word + 8)) break;
      doca_dpa_dev_verbs_qp_commit_send(qp);
      doca_dpa_dev_yield();
    } while (1);
  }
  doca_dpa_dev_verbs_qp_commit_send(qp);
}
