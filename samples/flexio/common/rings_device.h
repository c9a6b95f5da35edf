/* Device code's end of the rings. */
#pragma once

#include <libflexio-dev/flexio_dev_queue_access.h>

#include "rings.h"

/* The oldest completion that has not been consumed, or NULL. Its owner bit is the parity of the
 * NIC's lap. */
static inline struct flexio_dev_cqe64* peek_completion(const struct cq_ring* cq) {
  struct flexio_dev_cqe64* cqe =
      (struct flexio_dev_cqe64*)cq->entries + (cq->next & (cq->size - 1));
  return flexio_dev_cqe_get_owner(cqe) == ((cq->next & cq->size) != 0) ? cqe : NULL;
}

static inline void consume_completion(struct cq_ring* cq) {
  flexio_dev_dbr_cq_set_ci((uint32_t*)cq->record, ++cq->next);
}

/* Asks to be woken by the next completion, even if it came after the last look. */
static inline void arm(const struct cq_ring* cq) {
  __dpa_thread_memory_writeback();
  flexio_dev_cq_arm(cq->next, cq->number);
}

static inline uint8_t* received_frame(const struct rq_ring* rq, struct flexio_dev_cqe64* cqe) {
  struct flexio_dev_wqe_rcv_data_seg* ring = (struct flexio_dev_wqe_rcv_data_seg*)rq->entries;
  return flexio_dev_rwqe_get_addr(&ring[flexio_dev_cqe_get_wqe_counter(cqe) & (rq->size - 1)]);
}

/* Gives the oldest buffer back to the NIC. */
static inline void repost_receive(const struct rq_ring* rq) {
  flexio_dev_dbr_rq_inc_pi((uint32_t*)rq->record);
}

/* Starts an entry of one block, and gives its second segment. */
static inline union flexio_dev_sqe_seg* begin_entry(struct sq_ring* sq, enum flexio_ctrl_seg type,
                                                    enum flexio_cq_ce_mode completion) {
  union flexio_dev_sqe_seg* entry =
      (union flexio_dev_sqe_seg*)sq->entries + ((sq->next & (sq->size - 1)) << LOG_SQE_NUM_SEGS);
  flexio_dev_swqe_seg_ctrl_set(entry, sq->next++, sq->number, completion, type);
  return entry + 1;
}

static inline void post_frame(struct sq_ring* sq, const void* frame, uint32_t length, uint32_t key,
                              uint16_t checksums, enum flexio_cq_ce_mode completion) {
  union flexio_dev_sqe_seg* segments = begin_entry(sq, FLEXIO_CTRL_SEG_TYPE_SEND_EN, completion);
  flexio_dev_swqe_seg_eth_set(&segments[0], checksums, 0, 0, NULL);
  flexio_dev_swqe_seg_mem_ptr_data_set(&segments[1], length, key, (uint64_t)frame);
}

/* The NIC sees the entries and their frames only after a writeback. */
static inline void ring_doorbell(const struct sq_ring* sq) {
  __dpa_thread_memory_writeback();
  flexio_dev_qp_sq_ring_db((uint16_t)sq->next, sq->number);
}
