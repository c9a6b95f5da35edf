/* Gives every flow the rate in a parameter, and counts all that it is told. */
#include <doca_pcc_dev.h>
#include <string.h>

#include "shared.h"

#define DESCRIBED(text) sizeof(text), (uint64_t)(text)

static doca_pcc_dev_histogram_t rtts[DOCA_PCC_DEV_MAX_NUM_PORTS];
static uint32_t sent_bytes[2];

void doca_pcc_dev_user_init(uint32_t* disable_event_bitmask) {
  static const char text[] = "test, obeys its parameters";
  const struct doca_pcc_dev_algo_meta_data about = {0xABCD, 1, 2, DESCRIBED(text)};
  doca_pcc_dev_algo_init_metadata(3, &about, PARAMETER_COUNT, COUNTER_COUNT);
  doca_pcc_dev_algo_init_param(3, RATE, DOCA_PCC_DEV_MAX_RATE, DOCA_PCC_DEV_MAX_RATE, 1, 1,
                               DESCRIBED("RATE, of every flow"));
  doca_pcc_dev_algo_init_param(3, BEHAVIOUR, OBEY, 100, 0, 1, DESCRIBED("BEHAVIOUR, a fault"));
  doca_pcc_dev_algo_init_param(3, PROBING, 0, 1, 0, 1, DESCRIBED("PROBING, always"));
  doca_pcc_dev_algo_init_param(3, FIXED, 7, 9, 0, 0, DESCRIBED("FIXED, read-only"));
  doca_pcc_dev_algo_init_param(3, DROPPED, 0, 9, 0, 1, DESCRIBED("DROPPED, never stored"));
  doca_pcc_dev_algo_init_counter(3, BYTES, UINT32_MAX, 2, DESCRIBED("BYTES, sent"));
  for (uint32_t port = 0; port < DOCA_PCC_DEV_MAX_NUM_PORTS; ++port) {
    static const uint32_t edges[] = {0, 1000, 10000, 100000};
    doca_pcc_dev_init_algo_slot(port, 0, 3, 1);
    doca_pcc_dev_histogram_init(port, DOCA_PCC_DEV_TARGET_APP_RP, 2, 1, edges, 3,
                                DOCA_PCC_DEV_HISTOGRAM_MODE_FREE, "RTT", &rtts[port]);
    doca_pcc_dev_histogram_enable(rtts[port]);
  }
  *disable_event_bitmask = 1 << DOCA_PCC_DEV_EVNT_ROCE_TX_FOR_ACK_NACK;
  doca_pcc_dev_printf("refused %d %d %d\n", doca_pcc_dev_algo_init_metadata(3, &about, 1, 1),
                      doca_pcc_dev_algo_init_param(3, PARAMETER_COUNT, 0, 0, 0, 0, 0, 0),
                      doca_pcc_dev_init_algo_slot(0, 1, 4, 1));
  doca_pcc_dev_trace_5(0, 1, 2, 3, 4, 0xff);
  doca_pcc_dev_trace_flush();
}

void doca_pcc_dev_user_port_info_changed(uint32_t port) {
  doca_pcc_dev_get_counters(port, 0)[PORT_GBPS] = doca_pcc_dev_get_port_speed(port);
}

static void misbehave(uint32_t behaviour, doca_pcc_dev_algo_ctxt_t* context) {
  uint32_t id = 0x77;
  if (behaviour == OVERFLOW_CONTEXT) ((volatile uint32_t*)context)[12] = 1;
  if (behaviour == SAMPLE_TOO_EARLY) doca_pcc_dev_nic_counters_sample();
  if (behaviour == BAD_COUNTER) doca_pcc_dev_nic_counters_config(&id, 1, sent_bytes);
  while (behaviour == NEVER_RETURN) ++*(volatile uint32_t*)context; /* NOLINT */
}

static void count_tx(doca_pcc_dev_event_t* event, uint32_t port, uint32_t* counters) {
  uint32_t id = DOCA_PCC_DEV_GET_PORT_COUNTER_ID(port, DOCA_PCC_DEV_NIC_COUNTER_TYPE_TX_BYTES, 0);
  doca_pcc_dev_nic_counters_config(&id, 1, sent_bytes);
  doca_pcc_dev_nic_counters_sample();
  counters[PORT_BYTES] = sent_bytes[0];
  counters[BYTES] += 32 * doca_pcc_dev_get_roce_tx_cntrs(event).sent_32bytes;
  counters[PACKETS] += doca_pcc_dev_get_roce_tx_cntrs(event).sent_pkts;
  counters[LAST_QPN] = doca_pcc_dev_get_flow_qpn(event);
  if (doca_pcc_dev_get_ev_attr(event).flags & DOCA_PCC_DEV_TX_FLAG_RTT_REQ_SENT)
    ++counters[PROBES_SENT];
}

static void count_rtt(doca_pcc_dev_event_t* event, uint32_t port, uint32_t* counters) {
  const uint32_t rtt =
      doca_pcc_dev_get_timestamp(event) - doca_pcc_dev_get_rtt_req_send_timestamp(event);
  counters[LAST_RTT] = rtt;
  if (rtt > counters[LONGEST_RTT]) counters[LONGEST_RTT] = rtt;
  memcpy(&counters[RESPONSE], doca_pcc_dev_get_rtt_raw_data(event), 12);
  doca_pcc_dev_histogram_update(rtts[port], rtt);
}

void doca_pcc_dev_user_algo(doca_pcc_dev_algo_ctxt_t* context, doca_pcc_dev_event_t* event,
                            const doca_pcc_dev_attr_t* attr, doca_pcc_dev_results_t* results) {
  const doca_pcc_dev_event_general_attr_t about = doca_pcc_dev_get_ev_attr(event);
  const uint32_t* const params = doca_pcc_dev_get_algo_params(about.port_num, attr->algo_slot);
  uint32_t* const counters = doca_pcc_dev_get_counters(about.port_num, 0);
  misbehave(params[BEHAVIOUR] * (attr->algo_slot == 0), context);
  if (attr->algo_slot != 0) {
    doca_pcc_dev_default_internal_algo(context, event, attr, results);
    if (counters != NULL) ++counters[DEFAULT_SLOT_EVENTS];
    return;
  }
  if (params[BEHAVIOUR] != GIVE_NO_RATE) results->rate = params[RATE];
  results->rtt_req = params[PROBING];
  if (counters == NULL) return;

  if (context->data[11]++ == 0) {
    uint32_t header = 0xC0FFEE;
    doca_pcc_dev_custom_header_set(context, event, &header, 1, 1);
    ++counters[FLOWS];
  }
  ++counters[about.ev_type];
  counters[LAST_SN] = doca_pcc_dev_get_sn(event);
  counters[LAST_RANK] = doca_pcc_dev_thread_rank();
  if (about.ev_type == DOCA_PCC_DEV_EVNT_ROCE_TX) count_tx(event, about.port_num, counters);
  if (about.ev_type == DOCA_PCC_DEV_EVNT_RTT) count_rtt(event, about.port_num, counters);
  if (about.ev_type == DOCA_PCC_DEV_EVNT_ROCE_CNP)
    counters[MARKS] += doca_pcc_dev_get_ack_nack_cnp_extra(event).num_coalesced;
}

doca_pcc_dev_error_t doca_pcc_dev_user_set_algo_params(uint32_t port_num, uint32_t algo_slot,
                                                       uint32_t param_id_base, uint32_t param_num,
                                                       const uint32_t* new_param_values,
                                                       uint32_t* params) {
  if (doca_pcc_dev_get_algo_index(port_num, algo_slot) != 3) return DOCA_PCC_DEV_STATUS_FAIL;
  if (param_id_base == BEHAVIOUR && new_param_values[0] == 100) return DOCA_PCC_DEV_STATUS_FAIL;
  for (uint32_t i = 0; i < param_num; ++i) {
    if (param_id_base + i != DROPPED) params[param_id_base + i] = new_param_values[i];
  }
  return DOCA_PCC_DEV_STATUS_OK;
}

/* Answers with the request backwards, or crashes on an empty one. */
doca_pcc_dev_error_t doca_pcc_dev_user_mailbox_handle(void* request, uint32_t request_size,
                                                      uint32_t max_response_size, void* response,
                                                      uint32_t* response_size) {
  if (request_size == 0) __builtin_trap();
  if (request_size > max_response_size) return DOCA_PCC_DEV_STATUS_FAIL;
  for (uint32_t i = 0; i < request_size; ++i)
    ((char*)response)[i] = ((char*)request)[request_size - 1 - i];
  *response_size = request_size;
  return DOCA_PCC_DEV_STATUS_OK;
}
