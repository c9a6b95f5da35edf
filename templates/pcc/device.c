/*
 * Additive increase, multiplicative decrease: a congestion notification cuts a flow's rate, and
 * each period without one raises it. Rates are shares of the port's speed, with 20 fraction bits.
 */
#include <doca_pcc_dev.h>
#include <doca_pcc_dev_algo_access.h>
#include <doca_pcc_dev_event.h>

enum { SLOT = 0, PERIOD_NS = 50000, MIN_RATE = 1024 };
enum { INCREASE, CUT_PERCENT, PARAMETERS };

struct flow {
  uint32_t rate;       /* 0 for a new flow. */
  uint32_t changed_at; /* In nanoseconds, which wrap. */
};

static void react(struct flow* flow, doca_pcc_dev_event_t* event, const uint32_t* parameters) {
  const uint32_t now = doca_pcc_dev_get_timestamp(event);
  if (flow->rate == 0) {
    flow->rate = DOCA_PCC_DEV_MAX_RATE;
  } else if (doca_pcc_dev_get_ev_attr(event).ev_type == DOCA_PCC_DEV_EVNT_ROCE_CNP) {
    flow->rate -= flow->rate * parameters[CUT_PERCENT] / 100;
  } else if ((int32_t)(now - flow->changed_at) >= PERIOD_NS) {
    flow->rate += parameters[INCREASE];
  } else {
    return;
  }
  flow->changed_at = now;
  if (flow->rate < MIN_RATE) flow->rate = MIN_RATE;
  if (flow->rate > DOCA_PCC_DEV_MAX_RATE) flow->rate = DOCA_PCC_DEV_MAX_RATE;
}

void doca_pcc_dev_user_algo(doca_pcc_dev_algo_ctxt_t* context, doca_pcc_dev_event_t* event,
                            const doca_pcc_dev_attr_t* attr, doca_pcc_dev_results_t* results) {
  /* A connection that negotiated no slot comes with the internal one. */
  if (attr->algo_slot != SLOT) {
    doca_pcc_dev_default_internal_algo(context, event, attr, results);
    return;
  }
  struct flow* flow = (struct flow*)context;
  react(flow, event, doca_pcc_dev_get_algo_params(doca_pcc_dev_get_ev_attr(event).port_num, SLOT));
  results->rate = flow->rate;
  results->rtt_req = 0;
}

void doca_pcc_dev_user_init(uint32_t* disable_event_bitmask) {
  static const char name[] = "AIMD";
  static const char increase[] = "INCREASE, of 2^20, for each calm period";
  static const char cut[] = "CUT_PERCENT, for each notification";
  struct doca_pcc_dev_algo_meta_data about = {.algo_id = 0xBF10,
                                              .algo_major_version = 1,
                                              .algo_desc_size = sizeof name,
                                              .algo_desc_addr = (uint64_t)name};
  doca_pcc_dev_algo_init_metadata(0, &about, PARAMETERS, 0);
  /* The default, the maximum, the minimum, and 1 for writable. */
  doca_pcc_dev_algo_init_param(0, INCREASE, 4096, DOCA_PCC_DEV_MAX_RATE, 1, 1, sizeof increase,
                               (uint64_t)increase);
  doca_pcc_dev_algo_init_param(0, CUT_PERCENT, 15, 90, 1, 1, sizeof cut, (uint64_t)cut);
  for (uint32_t port = 0; port < DOCA_PCC_DEV_MAX_NUM_PORTS; port++) {
    doca_pcc_dev_init_algo_slot(port, SLOT, 0, 1);
  }
  *disable_event_bitmask = 1 << DOCA_PCC_DEV_EVNT_ROCE_ACK;
}

doca_pcc_dev_error_t doca_pcc_dev_user_set_algo_params(uint32_t port, uint32_t slot, uint32_t first,
                                                       uint32_t count, const uint32_t* values,
                                                       uint32_t* parameters) {
  (void)port;
  (void)slot;
  for (uint32_t i = 0; i < count; i++) parameters[first + i] = values[i];
  return DOCA_PCC_DEV_STATUS_OK;
}
