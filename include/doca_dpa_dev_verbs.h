/*
 * Verbs for device code: queue pairs, shared receive queues and Ethernet queues. Link with
 * -ldoca_dpa_dev_verbs.
 *
 * A post copies the request and its list into the queue's ring, and a commit hands over all that
 * was posted. A post returns 0 if the ring is full or the request malformed. Otherwise it returns
 * the entry's number, from 1 to 65536, which its completion element repeats (inferred).
 */
#ifndef DOCA_DPA_DEV_VERBS_H_
#define DOCA_DPA_DEV_VERBS_H_

#include "doca_dpa_dev.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As an lkey, it ends a receive's list early. */
#define DOCA_DPA_DEV_VERBS_SGE_TERMINATING_LKEY 0x100

enum doca_dpa_dev_verbs_send_wr_opcode {
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE = 0x8,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE_WITH_IMM = 0x9,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND = 0xA,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND_WITH_IMM = 0xB,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_READ = 0x10,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD = 0x12
};

/* The values of the next three enumerations are ours. */
enum doca_dpa_dev_verbs_send_wr_flags {
  DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED = 1, /* Success gives an element too. */
  DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SOLICITED = 2 /* For sends, and writes with an immediate. */
};

/* What a request waits for. */
enum doca_dpa_dev_verbs_send_wr_fm {
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE,
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_INITIATOR_SMALL_FENCE, /* Earlier local operations. */
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_FENCE,                 /* Earlier reads and atomics. */
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_STRONG_ORDERING_FENCE, /* Everything earlier. */
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_FENCE_AND_INITIATOR_SMALL_FENCE
};

/* It must be the type that the SRQ was made with. */
enum doca_dpa_dev_verbs_srq_type {
  DOCA_DPA_DEV_VERBS_SRQ_TYPE_LINKED_LIST,
  DOCA_DPA_DEV_VERBS_SRQ_TYPE_CONTIGUOUS
};

struct doca_dpa_dev_verbs_sge {
  uint64_t addr;
  uint32_t length;
  uint32_t lkey; /* An mmap's handle will do. */
};

/* Use the calls below. Set the opcode, flags, fence mode and list, and what the opcode needs. */
struct doca_dpa_dev_verbs_send_wr {
  struct doca_dpa_dev_verbs_sge* sg_list;
  uint64_t rdma_remote_addr;
  uint64_t atomic_remote_addr;
  uint64_t atomic_compare_add; /* The addend. */
  uint64_t atomic_swap;        /* No opcode uses it. */
  uint32_t sg_num_sge;
  uint32_t rdma_rkey;
  uint32_t atomic_rkey;
  uint32_t imm_data;
  uint32_t send_flags;
  uint8_t opcode;
  uint8_t fence_mode;
  uint8_t reserved[2];
};

struct doca_dpa_dev_verbs_recv_wr {
  struct doca_dpa_dev_verbs_sge* sg_list;
  uint32_t sg_num_sge;
  uint32_t reserved;
};

static inline void doca_dpa_dev_verbs_send_wr_set_opcode(
    struct doca_dpa_dev_verbs_send_wr* send_wr, enum doca_dpa_dev_verbs_send_wr_opcode opcode) {
  send_wr->opcode = (uint8_t)opcode;
}
static inline enum doca_dpa_dev_verbs_send_wr_opcode doca_dpa_dev_verbs_send_wr_get_opcode(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return (enum doca_dpa_dev_verbs_send_wr_opcode)send_wr->opcode;
}

static inline void doca_dpa_dev_verbs_send_wr_set_send_flags(
    struct doca_dpa_dev_verbs_send_wr* send_wr, unsigned int send_flags) {
  send_wr->send_flags = send_flags;
}
static inline unsigned int doca_dpa_dev_verbs_send_wr_get_send_flags(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->send_flags;
}

static inline void doca_dpa_dev_verbs_send_wr_set_fence_mode(
    struct doca_dpa_dev_verbs_send_wr* send_wr, enum doca_dpa_dev_verbs_send_wr_fm fence_mode) {
  send_wr->fence_mode = (uint8_t)fence_mode;
}
static inline enum doca_dpa_dev_verbs_send_wr_fm doca_dpa_dev_verbs_send_wr_get_fence_mode(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return (enum doca_dpa_dev_verbs_send_wr_fm)send_wr->fence_mode;
}

static inline void doca_dpa_dev_verbs_send_wr_set_sg_list(
    struct doca_dpa_dev_verbs_send_wr* send_wr, struct doca_dpa_dev_verbs_sge* sg_list) {
  send_wr->sg_list = sg_list;
}
static inline struct doca_dpa_dev_verbs_sge* doca_dpa_dev_verbs_send_wr_get_sg_list(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->sg_list;
}

static inline void doca_dpa_dev_verbs_send_wr_set_sg_num_sge(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t sg_num_sge) {
  send_wr->sg_num_sge = sg_num_sge;
}
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_sg_num_sge(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->sg_num_sge;
}

static inline void doca_dpa_dev_verbs_send_wr_set_imm_data(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t imm_data) {
  send_wr->imm_data = imm_data;
}
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_imm_data(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->imm_data;
}

static inline void doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t rdma_remote_addr) {
  send_wr->rdma_remote_addr = rdma_remote_addr;
}
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_rdma_remote_addr(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->rdma_remote_addr;
}

static inline void doca_dpa_dev_verbs_send_wr_set_rdma_rkey(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t rdma_rkey) {
  send_wr->rdma_rkey = rdma_rkey;
}
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_rdma_rkey(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->rdma_rkey;
}

static inline void doca_dpa_dev_verbs_send_wr_set_atomic_remote_addr(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t atomic_remote_addr) {
  send_wr->atomic_remote_addr = atomic_remote_addr;
}
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_atomic_remote_addr(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_remote_addr;
}

static inline void doca_dpa_dev_verbs_send_wr_set_atomic_rkey(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t atomic_rkey) {
  send_wr->atomic_rkey = atomic_rkey;
}
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_atomic_rkey(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_rkey;
}

static inline void doca_dpa_dev_verbs_send_wr_set_atomic_compare_add(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t atomic_compare_add) {
  send_wr->atomic_compare_add = atomic_compare_add;
}
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_atomic_compare_add(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_compare_add;
}

static inline void doca_dpa_dev_verbs_send_wr_set_atomic_swap(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t atomic_swap) {
  send_wr->atomic_swap = atomic_swap;
}
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_atomic_swap(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_swap;
}

static inline void doca_dpa_dev_verbs_recv_wr_set_sg_list(
    struct doca_dpa_dev_verbs_recv_wr* recv_wr, struct doca_dpa_dev_verbs_sge* sg_list) {
  recv_wr->sg_list = sg_list;
}
static inline struct doca_dpa_dev_verbs_sge* doca_dpa_dev_verbs_recv_wr_get_sg_list(
    const struct doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return recv_wr->sg_list;
}

static inline void doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(
    struct doca_dpa_dev_verbs_recv_wr* recv_wr, uint32_t sg_num_sge) {
  recv_wr->sg_num_sge = sg_num_sge;
}
static inline uint32_t doca_dpa_dev_verbs_recv_wr_get_sg_num_sge(
    const struct doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return recv_wr->sg_num_sge;
}

uint32_t doca_dpa_dev_verbs_qp_post_send_wr(doca_dpa_dev_verbs_qp_t qp_handle,
                                            struct doca_dpa_dev_verbs_send_wr* send_wr);
uint32_t doca_dpa_dev_verbs_qp_post_recv_wr(doca_dpa_dev_verbs_qp_t qp_handle,
                                            struct doca_dpa_dev_verbs_recv_wr* recv_wr);
uint32_t doca_dpa_dev_verbs_srq_post_recv_wr(doca_dpa_dev_verbs_srq_t srq_handle,
                                             enum doca_dpa_dev_verbs_srq_type srq_type,
                                             struct doca_dpa_dev_verbs_recv_wr* recv_wr);

/* These take an entry in the layout of mlx5dv.h, and fill in only a send's index and the link that
 * starts an entry of a linked SRQ. */
uint32_t doca_dpa_dev_verbs_qp_post_send_raw_wqe(doca_dpa_dev_verbs_qp_t qp_handle, void* wqe);
uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_wqe(doca_dpa_dev_verbs_qp_t qp_handle, void* wqe,
                                                 uint64_t size);
uint32_t doca_dpa_dev_verbs_srq_post_recv_raw_wqe(doca_dpa_dev_verbs_srq_t srq_handle,
                                                  enum doca_dpa_dev_verbs_srq_type srq_type,
                                                  void* wqe, uint64_t size);

/* Posts the ring's next `num_acked` entries as they stand. Returns the number of the last. */
uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_ack(doca_dpa_dev_verbs_qp_t qp_handle,
                                                 uint64_t num_acked);

/* Each writes back the thread's stores first. */
void doca_dpa_dev_verbs_qp_commit_send(doca_dpa_dev_verbs_qp_t qp_handle);
void doca_dpa_dev_verbs_qp_commit_recv(doca_dpa_dev_verbs_qp_t qp_handle);
void doca_dpa_dev_verbs_srq_commit_recv(doca_dpa_dev_verbs_srq_t srq_handle);

/* The same, but on a card the caller owes the __dpa_thread_memory_writeback. */
void doca_dpa_dev_verbs_qp_lw_commit_send(doca_dpa_dev_verbs_qp_t qp_handle);
void doca_dpa_dev_verbs_qp_lw_commit_recv(doca_dpa_dev_verbs_qp_t qp_handle);
void doca_dpa_dev_verbs_srq_lw_commit_recv(doca_dpa_dev_verbs_srq_t srq_handle);

/* The rings, and their sizes in entries: 64-byte blocks for sends. A queue that is absent gives 0.
 */
void doca_dpa_dev_verbs_qp_get_wq(doca_dpa_dev_verbs_qp_t qp_handle, uintptr_t* sq_buf,
                                  uint32_t* sq_num_entries, uintptr_t* rq_buf,
                                  uint32_t* rq_num_entries, uint32_t* rwqe_size_bytes);
void doca_dpa_dev_verbs_srq_get_wq(doca_dpa_dev_verbs_srq_t srq_handle, uintptr_t* srq_buf,
                                   uint32_t* srq_num_entries, uint32_t* rwqe_size_bytes);

/* The doorbell record: big-endian counts of receives and, for a QP, then of send blocks. Code that
 * fills a ring itself advances them; sends then still need a commit. */
uint32_t* doca_dpa_dev_verbs_qp_get_dbr_addr(doca_dpa_dev_verbs_qp_t qp_handle);
uint32_t* doca_dpa_dev_verbs_srq_get_dbr_addr(doca_dpa_dev_verbs_srq_t srq_handle);

uint32_t doca_dpa_dev_verbs_qp_get_qpn(doca_dpa_dev_verbs_qp_t qp_handle);
uint32_t doca_dpa_dev_verbs_qp_get_user_index(doca_dpa_dev_verbs_qp_t qp_handle);

/* Ethernet queues, with the same rules. A send is one whole frame, and has the opcode SEND. */
uint32_t doca_dpa_dev_verbs_eth_sq_post_send_wr(doca_dpa_dev_verbs_eth_sq_t verbs_eth_sq,
                                                struct doca_dpa_dev_verbs_send_wr* send_wr);
void doca_dpa_dev_verbs_eth_sq_commit_send(doca_dpa_dev_verbs_eth_sq_t verbs_eth_sq);
void doca_dpa_dev_verbs_eth_sq_lw_commit_send(doca_dpa_dev_verbs_eth_sq_t verbs_eth_sq);
void doca_dpa_dev_verbs_eth_sq_get_wq(doca_dpa_dev_verbs_eth_sq_t verbs_eth_sq,
                                      uintptr_t* eth_sq_buf, uint32_t* eth_sq_num_entries);
uint32_t doca_dpa_dev_verbs_eth_sq_get_sqn(doca_dpa_dev_verbs_eth_sq_t verbs_eth_sq);
uint32_t doca_dpa_dev_verbs_eth_sq_get_user_index(doca_dpa_dev_verbs_eth_sq_t verbs_eth_sq);

uint32_t doca_dpa_dev_verbs_eth_rq_post_recv_wr(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq,
                                                struct doca_dpa_dev_verbs_recv_wr* recv_wr);
uint32_t doca_dpa_dev_verbs_eth_rq_post_recv_raw_ack(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq,
                                                     uint64_t num_wr);
void doca_dpa_dev_verbs_eth_rq_commit_recv(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq);
void doca_dpa_dev_verbs_eth_rq_lw_commit_recv(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq);
void doca_dpa_dev_verbs_eth_rq_get_wq(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq,
                                      uintptr_t* eth_rq_buf, uint32_t* eth_rq_num_entries,
                                      uint32_t* rwqe_size_bytes);
uint32_t* doca_dpa_dev_verbs_eth_rq_get_dbr_addr(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq);
uint32_t doca_dpa_dev_verbs_eth_rq_get_rqn(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq);
uint32_t doca_dpa_dev_verbs_eth_rq_get_user_index(doca_dpa_dev_verbs_eth_rq_t verbs_eth_rq);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DPA_DEV_VERBS_H_ */
