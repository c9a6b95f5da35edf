/* The entries of the NIC's rings, as device code sees them: mlx5's layouts, big-endian. */
#ifndef LIBFLEXIO_DEV_FLEXIO_DEV_QUEUE_TYPES_H_
#define LIBFLEXIO_DEV_FLEXIO_DEV_QUEUE_TYPES_H_

#include <libflexio-dev/flexio_dev_endianity.h>

struct flexio_dev_cqe64 {
  __be32 rsvd00[5];
  __be16 csum_ok;
  uint8_t rsvd22[2];
  __be32 rsvd24[2];
  __be32 srqn_uidx;
  __extension__ union {
    __extension__ struct {
      __be32 imm_inval_pkey;
      __be32 rsvd40;
    };
    __be32 rsvd36[2]; /* Older programs read the immediate here. */
  };
  __be32 byte_cnt;
  __be32 rsvd48;
  uint8_t hw_err_syndrome;
  uint8_t rsvd50;
  uint8_t vendor_err_synd;
  uint8_t syndrome;
  __extension__ union {
    __extension__ struct {
      uint8_t sop_rdrop;
      uint8_t qpn24[3];
    };
    __be32 qpn;
  };
  __be16 wqe_counter;
  uint8_t signature;
  uint8_t op_own; /* The opcode in bits 7 to 4, and the owner in bit 0. */
};

/* A work queue entry is made of 16-byte segments, and is padded to a multiple of four. */
#define LOG_SQE_NUM_SEGS 2

struct flexio_dev_wqe_ctrl_seg {
  __be32 idx_opcode;
  __be32 qpn_ds;
  __be32 signature_fm_ce_se;
  __be32 general_id; /* The immediate. */
};

struct flexio_dev_wqe_eth_seg {
  __be32 rsvd0;
  __be16 cs_swp_flags;
  __be16 mss;
  __be32 rsvd2;
  __be16 inline_hdr_bsz;
  uint8_t inline_hdrs[2]; /* Longer headers run on into the next segments. */
};

struct flexio_dev_wqe_mem_ptr_send_data_seg {
  __be32 byte_count;
  __be32 lkey;
  __be64 addr;
};

struct flexio_dev_wqe_inline_data_seg {
  uint8_t inline_data[16];
};

struct flexio_dev_wqe_inline_send_data_seg {
  __be32 byte_count; /* With bit 31 set. */
  __be32 data_and_padding[3];
};

struct flexio_dev_wqe_rdma_seg {
  __be64 raddr;
  __be32 rkey;
  __be32 rsvd0;
};

struct flexio_dev_wqe_atomic_seg {
  __be64 swap_or_add_data;
  __be64 compare_data;
};

union flexio_dev_sqe_seg {
  struct flexio_dev_wqe_ctrl_seg ctrl;
  struct flexio_dev_wqe_eth_seg eth;
  struct flexio_dev_wqe_inline_data_seg inline_data;
  struct flexio_dev_wqe_mem_ptr_send_data_seg mem_ptr_send_data;
  struct flexio_dev_wqe_inline_send_data_seg inline_send_data;
  struct flexio_dev_wqe_rdma_seg rdma;
  struct flexio_dev_wqe_atomic_seg atomic;
};

struct flexio_dev_wqe_rcv_data_seg {
  __be32 byte_count;
  __be32 lkey;
  __be64 addr;
};

#endif /* LIBFLEXIO_DEV_FLEXIO_DEV_QUEUE_TYPES_H_ */
