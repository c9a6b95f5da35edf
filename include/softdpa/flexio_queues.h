/*
 * The queues of libflexio/flexio.h, which programs include instead of this. The program allocates
 * each ring and doorbell record in device memory, and keeps them for as long as the queue lives. A
 * NULL `ibv_ctx` is the process's own.
 */
#ifndef SOFTDPA_FLEXIO_QUEUES_H_
#define SOFTDPA_FLEXIO_QUEUES_H_

#include <libflexio/flexio.h>

#ifdef __cplusplus
extern "C" {
#endif

struct flexio_qmem {
  enum flexio_memtype memtype; /* Only FLEXIO_MEMTYPE_DPA is supported. */
  __extension__ union {
    flexio_uintptr_t daddr;
    uint64_t humem_offset;
  };
  uint32_t umem_id;
};

/* Completion queues */

/* The values are ours. */
enum {
  FLEXIO_CQ_ELEMENT_TYPE_NON_DPA_CQ = 0, /* Only polled. */
  FLEXIO_CQ_ELEMENT_TYPE_DPA_THREAD = 1  /* Gives its events to `thread`. */
};

enum flexio_cqe_comp_type {
  FLEXIO_CQE_COMP_NONE = 0,
  FLEXIO_CQE_COMP_ENH = 2 /* Not supported. */
};
enum flexio_cqe_comp_format { FLEXIO_CQE_COMP_FORMAT_DEFAULT = 0 };
enum flexio_cq_period_mode { FLEXIO_CQ_PERIOD_MODE_EVENT = 0, FLEXIO_CQ_PERIOD_MODE_CQE = 1 };

struct flexio_cq_attr {
  uint8_t log_cq_depth;
  __extension__ union {
    uint8_t output_type;
    uint8_t element_type;
  };
  __extension__ union {
    uint32_t eq_num;
    struct flexio_thread* thread;
    uint32_t emulated_eqn;
  };
  uint32_t uar_id;
  void* uar_base_addr;
  enum flexio_cqe_comp_type cqe_comp_type;
  enum flexio_cqe_comp_format cqe_comp_format;
  enum flexio_cq_period_mode cq_period_mode; /* These three let a card delay events. We never do. */
  uint16_t cq_period;
  uint16_t cq_max_count;
  bool no_arm;
  bool cc; /* Collapsing is not supported. */
  bool always_armed;
  bool overrun_ignore;
  flexio_uintptr_t cq_dbr_daddr;   /* 8 bytes of zeros. */
  struct flexio_qmem cq_ring_qmem; /* Entries of 64 bytes, each with its owner bit set. */
};

flexio_status flexio_cq_create(struct flexio_process* process, struct ibv_context* ibv_ctx,
                               const struct flexio_cq_attr* attr, struct flexio_cq** cq);
/* Fails while a queue completes into it. */
flexio_status flexio_cq_destroy(struct flexio_cq* cq);
uint32_t flexio_cq_get_cq_num(struct flexio_cq* cq);

/* Ethernet queues, which are ready as soon as they are made. */

/* The values of the next three are ours. */
enum flexio_wq_type { FLEXIO_WQ_TYPE_CYCLIC = 0 };
enum flexio_wq_end_pad_mode { FLEXIO_WQ_END_PAD_NONE = 0 };
enum flexio_wq_ts_format { FLEXIO_WQ_TS_FORMAT_DEFAULT = 0 };

struct flexio_wq_sq_attr {
  uint8_t allow_multi_pkt_send_wqe; /* May be set, but such entries give an error completion. */
  struct flexio_sq_tis* tis;
};

struct flexio_wq_rq_attr {
  enum flexio_wq_type wq_type;
  enum flexio_wq_end_pad_mode end_pad_mode;
  struct flexio_transport_domain* td;
  uint8_t vlan_strip_disable;
};

/* NOLINTNEXTLINE(bugprone-tagged-union-member-count): `ts_format` is no tag. */
struct flexio_wq_attr {
  uint8_t log_wq_stride; /* 0 stands for entries of 64 bytes in an SQ, and of 16 in an RQ. */
  uint8_t log_wq_depth;
  uint32_t uar_id;
  uint32_t user_index;
  struct ibv_pd* pd;
  __extension__ union {
    struct flexio_wq_sq_attr sq;
    struct flexio_wq_rq_attr rq;
  };
  struct flexio_qmem wq_ring_qmem;
  /* Only for an RQ: its first word counts the receives posted, big-endian. */
  struct flexio_qmem wq_dbr_qmem;
  enum flexio_wq_ts_format ts_format;
  uint8_t counter_set_id;
};

flexio_status flexio_sq_create(struct flexio_process* process, struct ibv_context* ibv_ctx,
                               uint32_t cq_num, const struct flexio_wq_attr* attr,
                               struct flexio_sq** sq);
flexio_status flexio_sq_destroy(struct flexio_sq* sq);
uint32_t flexio_sq_get_wq_num(struct flexio_sq* sq);

flexio_status flexio_rq_create(struct flexio_process* process, struct ibv_context* ibv_ctx,
                               uint32_t cq_num, const struct flexio_wq_attr* attr,
                               struct flexio_rq** rq);
flexio_status flexio_rq_destroy(struct flexio_rq* rq);
uint32_t flexio_rq_get_wq_num(struct flexio_rq* rq);
/* For mlx5dv_dr_action_create_dest_devx_tir. It belongs to the RQ. */
struct mlx5dv_devx_obj* flexio_rq_get_tir(struct flexio_rq* rq);
/* Stops it, and completes its posted receives with errors. */
flexio_status flexio_rq_set_err_state(struct flexio_rq* rq);

/* RDMA queue pairs */

enum flexio_qp_transport_type {
  FLEXIO_QPC_ST_RC = 0,
  FLEXIO_QPC_ST_UC = 1,
  /* Not supported: */
  FLEXIO_QPC_ST_UD = 2,
  FLEXIO_QPC_ST_XRC = 3,
  FLEXIO_QPC_ST_IBL2 = 4,
  FLEXIO_QPC_ST_DCI = 5,
  FLEXIO_QPC_ST_QP0 = 7,
  FLEXIO_QPC_ST_QP1 = 8,
  FLEXIO_QPC_ST_RAW_DATAGRAM = 9,
  FLEXIO_QPC_ST_REG_UMR = 0xc,
  FLEXIO_QPC_ST_DC_CNAK = 0x10
};

enum flexio_qp_state {
  FLEXIO_QP_STATE_RST = 0,
  FLEXIO_QP_STATE_INIT = 1,
  FLEXIO_QP_STATE_RTR = 2,
  FLEXIO_QP_STATE_RTS = 3,
  FLEXIO_QP_STATE_ERR = 6
};

/* The values of the next three are inferred. */
enum flexio_qp_qpc_mtu {
  FLEXIO_QP_QPC_MTU_BYTES_256 = 1,
  FLEXIO_QP_QPC_MTU_BYTES_512 = 2,
  FLEXIO_QP_QPC_MTU_BYTES_1K = 3,
  FLEXIO_QP_QPC_MTU_BYTES_2K = 4,
  FLEXIO_QP_QPC_MTU_BYTES_4K = 5
};

enum flexio_qp_qpc_rq_type {
  FLEXIO_QP_QPC_RQ_TYPE_REGULAR = 0,
  FLEXIO_QP_QPC_RQ_TYPE_ZERO_SIZE_RQ = 3
};

enum flexio_qp_op_types {
  FLEXIO_QP_WR_RDMA_WRITE = 4,
  FLEXIO_QP_WR_RDMA_READ = 8,
  FLEXIO_QP_WR_ATOMIC_CMP_AND_SWAP = 16
};

struct flexio_qp_attr {
  uint32_t transport_type;
  uint32_t uar_id;
  uint32_t user_index;
  int qp_access_mask; /* IBV_ACCESS_*: what the peer may do, */
  int ops_flag;       /* or the same as FLEXIO_QP_WR_*. */
  struct ibv_pd* pd;
  int log_sq_depth; /* In blocks of 64 bytes. */
  int no_sq;
  uint32_t sq_cqn;
  int log_rq_depth; /* In entries of 16 bytes. */
  int rq_type;
  uint32_t rq_cqn;
  uint32_t rmpqn;
  struct flexio_qmem qp_wq_buff_qmem; /* The receive ring, and after it the send ring. */
  struct flexio_qmem qp_wq_dbr_qmem;

  /* For flexio_qp_modify. The peer is found by its GID: the MAC and the LID are not read. */
  enum flexio_qp_state next_state;
  uint32_t remote_qp_num;
  uint8_t gid_table_index;
  uint8_t* dest_mac;
  union ibv_gid rgid_or_rip; /* Zeros stand for the queue pair's own function. */
  uint16_t rlid;
  uint8_t fl; /* So does this. */
  uint8_t grh;
  uint32_t udp_sport;
  uint8_t vhca_port_num;
  enum flexio_qp_qpc_mtu path_mtu; /* 0 is 4K. */
  uint32_t min_rnr_nak_timer;
  uint32_t retry_count;
  uint32_t next_send_psn;
  uint32_t next_rcv_psn;
};

/* What a step sets besides its own attributes (inferred). */
struct flexio_qp_attr_opt_param_mask {
  bool qp_access_mask;
  bool min_rnr_nak_timer;
};

flexio_status flexio_qp_create(struct flexio_process* process, struct ibv_context* ibv_ctx,
                               struct flexio_qp_attr* attr, struct flexio_qp** qp);
/* Takes one step, to `next_state`. `mask` may be NULL. */
flexio_status flexio_qp_modify(struct flexio_qp* qp, struct flexio_qp_attr* attr,
                               struct flexio_qp_attr_opt_param_mask* mask);
flexio_status flexio_qp_destroy(struct flexio_qp* qp);
uint32_t flexio_qp_get_qp_num(struct flexio_qp* qp);

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPA_FLEXIO_QUEUES_H_ */
