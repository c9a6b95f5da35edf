/* Output, ports and NIC counters, for PCC device code in either role. */
#ifndef DOCA_PCC_DEV_SERVICES_H_
#define DOCA_PCC_DEV_SERVICES_H_

#include "doca_pcc_dev_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The thread that runs this call, from 0. Events go to the threads in turn. */
unsigned int doca_pcc_dev_thread_rank(void);

/* Prints on the host's stdout, after the thread's rank. */
void doca_pcc_dev_printf(const char* format, ...) __attribute__((__format__(__printf__, 1, 2)));

/* Records a trace, which the host formats with entry `format_id` of doca_pcc_set_trace_message. */
void doca_pcc_dev_trace_5(int format_id, uint64_t arg1, uint64_t arg2, uint64_t arg3, uint64_t arg4,
                          uint64_t arg5);
/* Hands the host the traces that are buffered. */
void doca_pcc_dev_trace_flush(void);

/* A bit for each port that exists. */
uint32_t doca_pcc_dev_get_logical_ports(void);
/* In Gb/s, rounded up. 0 for a port that does not exist. */
uint32_t doca_pcc_dev_get_port_speed(uint32_t portid);
/* 1, or 0 for a port that does not exist. */
uint32_t doca_pcc_dev_get_port_planes(uint32_t portid);

typedef enum {
  DOCA_PCC_DEV_NIC_COUNTER_TYPE_RX_BYTES = 1, /* The value is inferred. */
  DOCA_PCC_DEV_NIC_COUNTER_TYPE_TX_BYTES = 2
} doca_pcc_dev_nic_counter_types_t;

#define DOCA_PCC_DEV_GET_PORT_COUNTER_ID(port, type, plane) \
  (((port) & 0xF) | ((type) & 0xF) << 4 | ((plane) & 0xF) << 8 | 1 << 24)

/* The IDs of older releases (values inferred). */
typedef enum {
  DOCA_PCC_DEV_NIC_COUNTER_PORT0_RX_BYTES = 0x10,
  DOCA_PCC_DEV_NIC_COUNTER_PORT1_RX_BYTES = 0x11,
  DOCA_PCC_DEV_NIC_COUNTER_PORT2_RX_BYTES = 0x12,
  DOCA_PCC_DEV_NIC_COUNTER_PORT3_RX_BYTES = 0x13,
  DOCA_PCC_DEV_NIC_COUNTER_PORT0_TX_BYTES = 0x20,
  DOCA_PCC_DEV_NIC_COUNTER_PORT1_TX_BYTES = 0x21,
  DOCA_PCC_DEV_NIC_COUNTER_PORT2_TX_BYTES = 0x22,
  DOCA_PCC_DEV_NIC_COUNTER_PORT3_TX_BYTES = 0x23
} doca_pcc_dev_nic_counter_ids_t;

/*
 * Chooses the counters to sample, in place of any earlier choice. `counter_values` must outlive the
 * call, so it cannot be on the stack. A bad ID is a fatal error.
 */
void doca_pcc_dev_nic_counters_config(uint32_t* counter_ids, uint32_t num_counters,
                                      uint32_t* counter_values);
/* Stores the low 32 bits of each. It is a fatal error to sample before choosing. */
void doca_pcc_dev_nic_counters_sample(void);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_PCC_DEV_SERVICES_H_ */
