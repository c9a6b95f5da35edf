/*
 * Reading completions, building work and ringing doorbells, on rings that the program owns. Values
 * are given and taken in the DPA's byte order.
 */
#ifndef LIBFLEXIO_DEV_FLEXIO_DEV_QUEUE_ACCESS_H_
#define LIBFLEXIO_DEV_FLEXIO_DEV_QUEUE_ACCESS_H_

#include <libflexio-dev/flexio_dev.h>
#include <libflexio-dev/flexio_dev_queue_types.h>

/* Completions. Each read is volatile, so a loop may wait on one. */

#define _DPACC_CQE_GETTER(type, name, value)               \
  FLEXIO_DEV_ALWAYS_INLINE type flexio_dev_cqe_get_##name( \
      const volatile struct flexio_dev_cqe64* cqe) {       \
    return (type)(value);                                  \
  }

/* The NIC writes 0 on its first lap of the ring, 1 on the second, and so on. */
_DPACC_CQE_GETTER(uint8_t, owner, cqe->op_own & 1)
/* 0: sent. 1: write with immediate received. 2: received. 3: received with immediate. 13 and 14:
 * errors of the send and the receive queue. */
_DPACC_CQE_GETTER(uint8_t, opcode, cqe->op_own >> 4)
/* Always 0: no entry is compressed, or has data in it. */
_DPACC_CQE_GETTER(uint8_t, type, cqe->op_own >> 2 & 3)
_DPACC_CQE_GETTER(uint32_t, byte_cnt, be32_to_cpu(cqe->byte_cnt))
_DPACC_CQE_GETTER(uint16_t, wqe_counter, be16_to_cpu(cqe->wqe_counter))
_DPACC_CQE_GETTER(uint32_t, qpn, be32_to_cpu(cqe->qpn) & 0xffffff)
_DPACC_CQE_GETTER(uint32_t, user_index, be32_to_cpu(cqe->srqn_uidx) & 0xffffff)
_DPACC_CQE_GETTER(uint16_t, csum_ok, be16_to_cpu(cqe->csum_ok))
_DPACC_CQE_GETTER(uint32_t, err_synd, cqe->syndrome)
_DPACC_CQE_GETTER(uint32_t, vendor_err_synd, cqe->vendor_err_synd)
_DPACC_CQE_GETTER(uint32_t, hw_err_synd, cqe->hw_err_syndrome)

FLEXIO_DEV_ALWAYS_INLINE void* flexio_dev_rwqe_get_addr(
    const struct flexio_dev_wqe_rcv_data_seg* rwqe) {
  return (void*)be64_to_cpu(rwqe->addr);
}

/* Send queue entries */

/* When an entry gives a completion. */
enum flexio_cq_ce_mode {
  FLEXIO_CTRL_SEG_CE_CQE_ON_CQE_ERROR = 0,
  FLEXIO_CTRL_SEG_CE_CQE_ON_FIRST_CQE_ERROR = 1,
  FLEXIO_CTRL_SEG_CE_CQE_ALWAYS = 2,
  FLEXIO_CTRL_SEG_CE_CQE_AND_EQE = 3,
  MLX5_CTRL_SEG_CE_CQE_ON_CQE_ERROR = 0,
  MLX5_CTRL_SEG_CE_CQE_ON_FIRST_CQE_ERROR = 1,
  MLX5_CTRL_SEG_CE_CQE_ALWAYS = 2,
  MLX5_CTRL_SEG_CE_CQE_AND_EQE = 3
};

#define _DPACC_CTRL_SEG(name, value) \
  FLEXIO_CTRL_SEG_TYPE_##name = (value), FLEXIO_CTRL_SEG_##name = (value)

/* The kinds of entry, each in two spellings, with the segments that follow the control segment. */
enum flexio_ctrl_seg {
  _DPACC_CTRL_SEG(SEND_EN, 0), /* eth, data */
  _DPACC_CTRL_SEG(SEND_RC, 1), /* data */
  _DPACC_CTRL_SEG(SEND_UC, 1),
  _DPACC_CTRL_SEG(RDMA_WRITE, 4), /* rdma, data */
  _DPACC_CTRL_SEG(RDMA_READ, 5),
  _DPACC_CTRL_SEG(RDMA_WRITE_IMM, 8),
  _DPACC_CTRL_SEG(NOP, 7),                      /* none */
  _DPACC_CTRL_SEG(ATOMIC_COMPARE_AND_SWAP, 11), /* rdma, atomic, data */
  _DPACC_CTRL_SEG(ATOMIC_FETCH_AND_ADD, 12),
  /* Not supported: */
  _DPACC_CTRL_SEG(SEND_UD, 2),
  _DPACC_CTRL_SEG(LDMA, 3),
  _DPACC_CTRL_SEG(LSO, 6),
  _DPACC_CTRL_SEG(TRANSPOSE, 9),
  _DPACC_CTRL_SEG(WAIT_ON_DATA, 10)
};

/* Bits of `cs_swp_flags`: the checksums that the NIC fills in. */
#define FLEXIO_ETH_SEG_L4CS 0x8000
#define FLEXIO_ETH_SEG_L3CS 0x4000
#define FLEXIO_ETH_SEG_L4CS_INNER 0x2000
#define FLEXIO_ETH_SEG_L3CS_INNER 0x1000

FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t _dpacc_ctrl_set(union flexio_dev_sqe_seg* swqe,
                                                             uint32_t pi, uint32_t queue,
                                                             uint32_t ce, uint32_t opcode,
                                                             uint32_t segments) {
  swqe->ctrl.idx_opcode = cpu_to_be32((pi & 0xffff) << 8 | opcode);
  swqe->ctrl.qpn_ds = cpu_to_be32(queue << 8 | segments);
  swqe->ctrl.signature_fm_ce_se = cpu_to_be32(ce << 2);
  swqe->ctrl.general_id = 0;
  return FLEXIO_DEV_STATUS_SUCCESS;
}

/* The first segment of an entry. For a kind that is not supported it fails, and writes an entry
 * that gives an error completion. */
FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t
flexio_dev_swqe_seg_ctrl_set(union flexio_dev_sqe_seg* swqe, uint32_t sq_pi, uint32_t sq_number,
                             uint32_t ce, enum flexio_ctrl_seg type) {
  if (type == FLEXIO_CTRL_SEG_SEND_EN) return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x0a, 3);
  if (type == FLEXIO_CTRL_SEG_SEND_RC) return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x0a, 2);
  if (type == FLEXIO_CTRL_SEG_NOP) return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x00, 1);
  if (type == FLEXIO_CTRL_SEG_RDMA_WRITE)
    return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x08, 3);
  if (type == FLEXIO_CTRL_SEG_RDMA_WRITE_IMM)
    return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x09, 3);
  if (type == FLEXIO_CTRL_SEG_RDMA_READ)
    return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x10, 3);
  if (type == FLEXIO_CTRL_SEG_ATOMIC_COMPARE_AND_SWAP)
    return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x11, 4);
  if (type == FLEXIO_CTRL_SEG_ATOMIC_FETCH_AND_ADD)
    return _dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0x12, 4);
  (void)_dpacc_ctrl_set(swqe, sq_pi, sq_number, ce, 0xff, 1);
  return FLEXIO_DEV_STATUS_FAILED;
}

/* `inline_hdrs` is the frame's first two bytes, and is read only if `inline_hdr_bsz` is not 0. */
FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t
flexio_dev_swqe_seg_eth_set(union flexio_dev_sqe_seg* swqe, uint16_t cs_swp_flags, uint16_t mss,
                            uint16_t inline_hdr_bsz, const uint8_t* inline_hdrs) {
  const bool has_headers = inline_hdr_bsz != 0 && inline_hdrs != NULL;
  swqe->eth.rsvd0 = 0;
  swqe->eth.cs_swp_flags = cpu_to_be16(cs_swp_flags);
  swqe->eth.mss = cpu_to_be16(mss);
  swqe->eth.rsvd2 = 0;
  swqe->eth.inline_hdr_bsz = cpu_to_be16(inline_hdr_bsz);
  swqe->eth.inline_hdrs[0] = has_headers ? inline_hdrs[0] : 0;
  swqe->eth.inline_hdrs[1] = has_headers ? inline_hdrs[1] : 0;
  return FLEXIO_DEV_STATUS_SUCCESS;
}

/* `lkey` is a device key with a device address, or a host region's lkey with a host address. */
FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t flexio_dev_swqe_seg_mem_ptr_data_set(
    union flexio_dev_sqe_seg* swqe, uint32_t data_sz, uint32_t lkey, uint64_t data_addr) {
  swqe->mem_ptr_send_data.byte_count = cpu_to_be32(data_sz);
  swqe->mem_ptr_send_data.lkey = cpu_to_be32(lkey);
  swqe->mem_ptr_send_data.addr = cpu_to_be64(data_addr);
  return FLEXIO_DEV_STATUS_SUCCESS;
}

/* In place of a data segment. Fails above 12 bytes. */
FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t flexio_dev_swqe_seg_inline_data_set(
    union flexio_dev_sqe_seg* swqe, uint32_t data_sz, const uint32_t* data) {
  if (data_sz > sizeof swqe->inline_send_data.data_and_padding) return FLEXIO_DEV_STATUS_FAILED;
  swqe->inline_send_data.byte_count = cpu_to_be32(data_sz | 0x80000000U);
  memcpy(swqe->inline_send_data.data_and_padding, data, data_sz);
  return FLEXIO_DEV_STATUS_SUCCESS;
}

FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t
flexio_dev_swqe_seg_rdma_set(union flexio_dev_sqe_seg* swqe, uint32_t rkey, uint64_t raddr) {
  swqe->rdma.raddr = cpu_to_be64(raddr);
  swqe->rdma.rkey = cpu_to_be32(rkey);
  swqe->rdma.rsvd0 = 0;
  return FLEXIO_DEV_STATUS_SUCCESS;
}

FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t flexio_dev_swqe_seg_atomic_set(
    union flexio_dev_sqe_seg* swqe, uint64_t swap_or_add_data, uint64_t compare_data) {
  swqe->atomic.swap_or_add_data = cpu_to_be64(swap_or_add_data);
  swqe->atomic.compare_data = cpu_to_be64(compare_data);
  return FLEXIO_DEV_STATUS_SUCCESS;
}

/* Doorbell records. These only store: the NIC reads the record when it has something to deliver. */

/* Frees the completions before number `ci`. */
FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t flexio_dev_dbr_cq_set_ci(volatile uint32_t* cq_dbr,
                                                                      uint32_t ci) {
  __dpa_compiler_barrier();
  *cq_dbr = cpu_to_be32(ci & 0xffffff);
  return FLEXIO_DEV_STATUS_SUCCESS;
}

/* Says how many receives have been posted in all. */
FLEXIO_DEV_ALWAYS_INLINE void flexio_dev_dbr_rq_set_rcv_counter(volatile uint32_t* rq_dbr,
                                                                uint32_t counter) {
  __dpa_compiler_barrier();
  *rq_dbr = cpu_to_be32(counter & 0xffff);
}

/* Posts the ring's next receive as it stands. */
FLEXIO_DEV_ALWAYS_INLINE flexio_dev_status_t flexio_dev_dbr_rq_inc_pi(volatile uint32_t* rq_dbr) {
  flexio_dev_dbr_rq_set_rcv_counter(rq_dbr, be32_to_cpu(*rq_dbr) + 1);
  return FLEXIO_DEV_STATUS_SUCCESS;
}

/* Doorbells. The older dialect passes the thread's context first, and both forms compile. */

/* Starts the entries before block `pi` of an SQ or a QP. Blocks have 64 bytes. Write the entries
 * and their payloads back first, with __dpa_thread_memory_writeback. */
void flexio_dev_qp_sq_ring_db(uint16_t pi, uint32_t qnum);

/* Asks for one event when the queue has completion number `ci`: at once, if it has already. */
void flexio_dev_cq_arm(uint32_t ci, uint32_t qnum);

#define _DPACC_WITH_CONTEXT(call, dtctx, index, queue) ((void)(dtctx), (call)(index, queue))
#define _DPACC_WITHOUT_CONTEXT(call, index, queue) (call)(index, queue)
#define _DPACC_FOURTH(a, b, c, fourth, ...) fourth
#define _DPACC_DOORBELL(call, ...) \
  _DPACC_FOURTH(__VA_ARGS__, _DPACC_WITH_CONTEXT, _DPACC_WITHOUT_CONTEXT, 0)(call, __VA_ARGS__)

#define flexio_dev_qp_sq_ring_db(...) _DPACC_DOORBELL(flexio_dev_qp_sq_ring_db, __VA_ARGS__)
#define flexio_dev_cq_arm(...) _DPACC_DOORBELL(flexio_dev_cq_arm, __VA_ARGS__)

#endif /* LIBFLEXIO_DEV_FLEXIO_DEV_QUEUE_ACCESS_H_ */
