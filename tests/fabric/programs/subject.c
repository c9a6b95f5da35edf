/* Sends at a fixed rate, and counts what it is told. Its description is hostile to HTML. */
#include "../../../samples/doca_pcc/common/algorithm.h"

enum { FIXED_RATE, PROBES, CRASH_AT };
enum { PACKETS, ANSWERS, UNANNOUNCED, LAST_RTT, NACKS, CNPS, LAST_US, FIRST_EVENTS };

static const struct parameter parameters[] = {
    {"RATE", LINE_RATE, 1, LINE_RATE}, {"PROBES", 0, 0, 1}, {"CRASH_AT", 0, 0, UINT32_MAX}};
static const char* const counter_names[] = {"PACKETS", "ANSWERS", "UNANNOUNCED", "LAST_RTT",
                                            "NACKS",   "CNPS",    "LAST_US",     "FIRST_EVENTS"};
static const struct algorithm subject = {.text = "</script><img src=x id=injected>",
                                         .parameters = parameters,
                                         .parameter_count = LENGTH(parameters),
                                         .counters = counter_names,
                                         .counter_count = LENGTH(counter_names)};

struct flow {
  uint32_t events;
  uint32_t probe_sent;
};

static uint32_t events_of_host;

static void react(struct flow* flow, doca_pcc_dev_event_t* event, const uint32_t* values,
                  uint32_t* counters, doca_pcc_dev_results_t* results) {
  const doca_pcc_dev_event_general_attr_t attr = doca_pcc_dev_get_ev_attr(event);
  counters[FIRST_EVENTS] += events_of_host++ == 0;
  counters[LAST_US] = doca_pcc_dev_get_timer_lo();
  if (++flow->events == values[CRASH_AT]) ((volatile uint32_t*)flow)[12] = 1;
  if (attr.ev_type == DOCA_PCC_DEV_EVNT_ROCE_TX) {
    counters[PACKETS] += doca_pcc_dev_get_roce_tx_cntrs(event).sent_pkts;
    flow->probe_sent |= attr.flags & DOCA_PCC_DEV_TX_FLAG_RTT_REQ_SENT;
  } else if (attr.ev_type == DOCA_PCC_DEV_EVNT_RTT) {
    ++counters[flow->probe_sent ? ANSWERS : UNANNOUNCED];
    flow->probe_sent = 0;
    counters[LAST_RTT] =
        doca_pcc_dev_get_timestamp(event) - doca_pcc_dev_get_rtt_req_send_timestamp(event);
  } else if (attr.ev_type != DOCA_PCC_DEV_EVNT_ROCE_ACK) {
    counters[attr.ev_type == DOCA_PCC_DEV_EVNT_ROCE_CNP ? CNPS : NACKS] +=
        doca_pcc_dev_get_ack_nack_cnp_extra(event).num_coalesced;
  }
  results->rate = values[FIXED_RATE];
  results->rtt_req = values[PROBES] && (flow->events == 1 || attr.ev_type == DOCA_PCC_DEV_EVNT_RTT);
}

#define ALGORITHM subject
#define REACT react
#include "../../../samples/doca_pcc/common/entry_points.h"
