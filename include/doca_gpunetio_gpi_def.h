/* What a GPU kernel sees of a GPI channel. The enumerations and the names of the structs are
 * DOCA's. The layout is the one that NCCL 2.30 drives, and the members' names are ours. All is
 * little-endian. softdpa_gpi_dev.h has functions that follow the protocol. */
#ifndef DOCA_GPUNETIO_GPI_DEF_H_
#define DOCA_GPUNETIO_GPI_DEF_H_

#include <stdint.h>

/* A descriptor is eight 64-bit words. Bit 0 of each is its owner bit: the parity of the ring's lap.
 *
 *   0  op 16-23, flags 24-31, counter 32-47, signal 48-63
 *   1  endpoint 1-31, size 32-63
 *   2  remote bind 16-31, low half of the signal's addend 32-63
 *   3  local bind 16-31, high half of the signal's addend 32-63
 *   4  remote offset 1-63        5  local offset 1-63
 *   6  low half of the inline data 32-63        7  its high half 32-63
 *
 * The segments below are DOCA's names, but words 1, 6 and 7 are as above. */
enum doca_gpu_gpi_wqe_segment_id {
  DOCA_GPUNETIO_GPI_WQE_SEG_HEADER = 0,
  DOCA_GPUNETIO_GPI_WQE_SEG_RESOURCES = 1,
  DOCA_GPUNETIO_GPI_WQE_CTRL_DATA_BUFFER = 1,
  DOCA_GPUNETIO_GPI_WQE_DATA_DST_MEM_HANDLE = 2,
  DOCA_GPUNETIO_GPI_WQE_DATA_SRC_MEM_HANDLE = 3,
  DOCA_GPUNETIO_GPI_WQE_DATA_DST_MEM_HANDLE_OFFSET = 4,
  DOCA_GPUNETIO_GPI_WQE_DATA_SRC_MEM_HANDLE_OFFSET = 5,
  DOCA_GPUNETIO_GPI_WQE_DATA_COUNTER = 6,
  DOCA_GPUNETIO_GPI_WQE_DATA_SIGNAL = 7,
  DOCA_GPUNETIO_GPI_WQE_SEG_MAX = 8
};

enum doca_gpu_gpi_wqe_data_op {
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_READ = 0,
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE = 1,
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_SIGNAL_ADD = 2, /* Only to a GPI peer. */
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_SIGNAL_COUNTED =
      3,                                          /* Others get the index as an immediate. */
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE = 4, /* Up to 8 bytes. */
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE_SIGNAL_ADD = 5,
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_WRITE_INLINE_SIGNAL_COUNTED = 6,
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_AMO_ADD = 7, /* Adds the inline data to an aligned word. */
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_EP_FLUSH = 8,
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_PERSISTENT_TRIGGER = 9, /* Not supported: it fails. */
  DOCA_GPUNETIO_GPI_WQE_DATA_OP_SEND = 10               /* Only to a peer that is not GPI. */
};

/* In a descriptor they have SOFTDPA_GPI_OP_CONTROL added. */
enum doca_gpu_gpi_wqe_ctrl_op {
  DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET = 0,
  DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET_NO_WRITEBACK = 1,
  DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_WRITEBACK = 2,
  DOCA_GPUNETIO_GPI_WQE_CTRL_OP_SIGNAL_RESET = 3,
  DOCA_GPUNETIO_GPI_WQE_CTRL_OP_CHANNEL_FLUSH = 4,
  DOCA_GPUNETIO_GPI_WQE_CTRL_OP_DATA_BUFFER_CFG = 5 /* Not supported: it fails. */
};

#define SOFTDPA_GPI_OP_CONTROL 0x80

/* A descriptor's flags. With any of them it has a counter, which learns of its failure. */
#define SOFTDPA_GPI_FLAG_HAS_COUNTER 1
#define SOFTDPA_GPI_FLAG_COUNT 2
#define SOFTDPA_GPI_FLAG_WRITE_BACK 4

#define SOFTDPA_GPI_COUNTER_MASK ((UINT64_C(1) << 56) - 1)
#define SOFTDPA_GPI_COUNTER_FAILED (UINT64_C(1) << 62)
#define SOFTDPA_GPI_COUNTER_PENDING (UINT64_C(1) << 63) /* The kernel's, until a write-back. */
#define SOFTDPA_GPI_SIGNAL_COUNTED 1                    /* In a signal's flags. */

struct doca_gpu_gpi_counter {
  uint64_t value;
  uint64_t reserved[7];
};

struct doca_gpu_gpi_signal {
  uint64_t value;
  uint64_t flags;
  uint64_t reserved[6];
};

/* The line in which the engine tells how far it is. */
struct softdpa_gpi_progress {
  uint64_t consumed;      /* Slots of the ring. */
  uint64_t signals_ended; /* Ours: not 0 once a peer has failed, or none is left to signal. */
  uint64_t reserved[6];
};

/* It is followed by a uint64_t for each endpoint: the next flush's ticket. */
struct doca_gpu_dev_gpi_channel {
  /* The user's, then one for each endpoint's flushes. They end where the signals start. */
  struct doca_gpu_gpi_counter* counters;
  struct doca_gpu_gpi_signal* signals;
  uint64_t* ring;
  uint64_t reserved_slots; /* Producers take their slots by adding to it. */
  struct softdpa_gpi_progress* progress;
  uint64_t seen_consumed; /* The producers' copy of progress->consumed. */
  uint32_t log_depth;
  uint16_t num_ep;
  uint16_t num_signals;
};

/* A kernel may be given this, or what doca_gpu_gpi_export_channel makes of it. On a GPU the host
 * can read neither. */
struct doca_gpu_gpi_channel {
  struct doca_gpu_dev_gpi_channel dev;
};

struct doca_gpu_gpi_channel_flush;

#endif /* DOCA_GPUNETIO_GPI_DEF_H_ */
