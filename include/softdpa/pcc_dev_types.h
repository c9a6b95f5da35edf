/*
 * The types and constants of PCC device code. Include doca_pcc_dev.h or doca_pcc_np_dev.h instead.
 * Compiled programs hold these layouts, so they never change.
 */
#ifndef SOFTDPA_PCC_DEV_TYPES_H_
#define SOFTDPA_PCC_DEV_TYPES_H_

#include <stddef.h>
#include <stdint.h>

typedef enum { DOCA_PCC_DEV_STATUS_OK = 0, DOCA_PCC_DEV_STATUS_FAIL = 1 } doca_pcc_dev_error_t;

/* A rate is a fraction of the port's speed, with 20 fraction bits. */
#define DOCA_PCC_DEV_LOG_MAX_RATE (20)
#define DOCA_PCC_DEV_MAX_RATE (1U << DOCA_PCC_DEV_LOG_MAX_RATE)

#define DOCA_PCC_DEV_MAX_NUM_PORTS (4)
#define DOCA_PCC_DEV_MAX_NUM_USER_SLOTS (15)
#define DOCA_PCC_DEV_MAX_NUM_ALGOS (15)
/* Where the built-in algorithm is. A flow that negotiated no slot arrives with this one. */
#define DOCA_PCC_DEV_ALGO_SLOT_INTERNAL (15)
#define DOCA_PCC_DEV_ALGO_INDEX_INTERNAL (15)

/* The values of ACK and NACK were seen on cards. The others are inferred. */
typedef enum {
  DOCA_PCC_DEV_EVNT_NULL = 0,
  DOCA_PCC_DEV_EVNT_FW = 1, /* Never raised here. */
  DOCA_PCC_DEV_EVNT_ROCE_CNP = 2,
  DOCA_PCC_DEV_EVNT_ROCE_TX = 3,
  DOCA_PCC_DEV_EVNT_ROCE_ACK = 4,
  DOCA_PCC_DEV_EVNT_ROCE_NACK = 5,
  DOCA_PCC_DEV_EVNT_RTT = 6,
  DOCA_PCC_DEV_EVNT_ROCE_TX_FOR_ACK_NACK = 7 /* Never raised here. */
} doca_pcc_dev_event_type_enum;
#define DOCA_PCC_DEV_ACK_NACK_TX_EVENT_DISABLED_SUPPORTED (1)

/* The subtype of a NACK event (values inferred). */
typedef enum {
  DOCA_PCC_DEV_NACK_EVNT_NULL = 0,
  DOCA_PCC_DEV_NACK_EVNT_RNR = 1, /* The peer had no receive posted. */
  DOCA_PCC_DEV_NACK_EVNT_OOS = 2, /* Out of sequence: a packet was lost or overtaken. */
  DOCA_PCC_DEV_NACK_EVNT_DUP_READ = 3
} doca_pcc_dev_nack_event_sub_type_enum;

/* The flags of a TX event (values inferred). */
#define DOCA_PCC_DEV_TX_FLAG_ACK_EXPECTED (1 << 0)
#define DOCA_PCC_DEV_TX_FLAG_OVERLOADED (1 << 1)
#define DOCA_PCC_DEV_TX_FLAG_RTT_REQ_SENT (1 << 2)

/* What an algorithm keeps for a flow. It is zero at the flow's first event. */
typedef struct mlnx_cc_algo_ctxt_t {
  uint32_t data[12];
} doca_pcc_dev_algo_ctxt_t;

typedef struct mlnx_cc_attr_t {
  uint32_t algo_slot;
  uint32_t overload; /* Always 0 here. */
} doca_pcc_dev_attr_t;

/* Zero when the algorithm is called. */
typedef struct {
  uint32_t rate;    /* From 1 to DOCA_PCC_DEV_MAX_RATE. */
  uint32_t rtt_req; /* 1 asks for one probe, which leaves with the flow's next data. */
  uint32_t credits; /* This and the next have no effect on BlueField-3. */
  uint32_t reload_credits;
  uint32_t probe_type_slot; /* Which of the host's probe formats to send. */
} doca_pcc_dev_results_t;

typedef struct mlnx_cc_event_general_attr_t {
  uint32_t ev_type : 8;
  uint32_t ev_subtype : 8;
  uint32_t port_num : 4;
  uint32_t plane_num : 4;
  uint32_t flags : 8;
} doca_pcc_dev_event_general_attr_t;

/* What a TX event stands for, headers included. Both counts stop at 65535. */
typedef struct mlnx_cc_roce_tx_cntrs_t {
  uint16_t sent_32bytes;
  uint16_t sent_pkts;
} doca_pcc_dev_roce_tx_cntrs_t;

typedef struct mlnx_cc_ack_nack_cnp_extra_t {
  uint16_t num_coalesced; /* How many the event stands for. */
  uint16_t reserved;
} doca_pcc_dev_ack_nack_cnp_extra_t;

/* Read it with the functions of doca_pcc_dev_event.h. */
typedef struct mlnx_cc_event_t {
  uint16_t vhca_id;
  uint8_t rtt_resp_port_type;
  uint8_t reserved;
  doca_pcc_dev_event_general_attr_t ev_attr;
  uint32_t flow_tag;
  uint32_t sn;
  uint32_t timestamp;
  union mlnx_cc_event_spec_attr_t {
    struct mlnx_cc_roce_tx_t {
      uint32_t first_timestamp;
      doca_pcc_dev_roce_tx_cntrs_t cntrs;
      struct mlnx_cc_roce_tx_extra_t {
        uint32_t flow_qpn; /* Big-endian. */
      } extra;
    } roce_tx;
    struct mlnx_cc_ack_nack_cnp_t {
      uint32_t first_timestamp;
      uint32_t first_sn;
      doca_pcc_dev_ack_nack_cnp_extra_t extra;
    } ack_nack_cnp;
    /* The response's bytes as they arrived, so the stamps are big-endian. */
    struct mlnx_cc_rtt_tstamp_t {
      uint32_t req_send_timestamp;
      uint32_t req_recv_timestamp;
      uint32_t resp_send_timestamp;
    } rtt_tstamp;
  } ev_spec_attr;
} doca_pcc_dev_event_t;

struct doca_pcc_dev_algo_meta_data {
  uint32_t algo_id;
  uint32_t algo_major_version;
  uint32_t algo_minor_version;
  uint32_t algo_desc_size;
  uint64_t algo_desc_addr;
};

/* The limits, the names of the modes and the values are inferred. */
#define DOCA_PCC_DEV_MAX_NUM_HISTOGRAMS (16)
#define DOCA_PCC_DEV_HISTOGRAM_MAX_BINS (32)
#define DOCA_PCC_DEV_TARGET_APP_RP (0)
#define DOCA_PCC_DEV_TARGET_APP_NP (1)
typedef enum {
  DOCA_PCC_DEV_HISTOGRAM_MODE_LINEAR = 0,
  DOCA_PCC_DEV_HISTOGRAM_MODE_EXPONENTIAL = 1,
  DOCA_PCC_DEV_HISTOGRAM_MODE_FREE = 2
} doca_pcc_dev_histogram_mode_t;
typedef struct softdpa_pcc_histogram* doca_pcc_dev_histogram_t;

/* A probe. Read it with the functions of doca_pcc_np_dev.h. */
struct doca_pcc_np_dev_request_packet {
  uint8_t* data;
  uint32_t size;
  uint32_t l4_offset;
  uint32_t payload_offset;
  uint32_t t2_ns;
  uint8_t port_num;
  uint8_t probe_type_slot;
  uint8_t l3_ttl;
};

struct doca_pcc_np_dev_response_packet {
  size_t size;   /* 12 when the handler is called, and all 12 bytes are sent. */
  uint8_t* data; /* Zero when the handler is called. */
  struct doca_pcc_np_dev_request_packet* in;
};

#endif /* SOFTDPA_PCC_DEV_TYPES_H_ */
