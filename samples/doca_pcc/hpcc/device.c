/*
 * HPCC: Li et al., "HPCC: High Precision Congestion Control", SIGCOMM 2019, with a rate in place of
 * its window and a probe in place of telemetry in every packet. notification.c is its other half.
 *
 * A link's load is its usage plus its queue, in round trips. Once a round trip the rate is divided
 * by the greatest load on the path, relative to a target just below 1. A window would shrink what
 * is sent as soon as a queue grew; a rate acts a round trip late, so the step is damped by GAIN.
 */
#include "../common/probing.h"
#include "load.h"

enum { ETA, BASE_RTT, GAIN, AI, MAX_STAGE, MIN_RATE };

static const struct parameter hpcc_parameters[] = {
    {"ETA, target load, of 65536", FACTOR(0.95), FACTOR(0.1), ONE},
    {"BASE_RTT, ns of a round trip with no queues (T)", 13000, 100, 1000000000},
    {"GAIN, part of each step that is taken, of 65536", FACTOR(0.5), 1, ONE},
    {"AI, additive increase, of 2^20", RATE(0.002), 0, LINE_RATE},
    {"MAX_STAGE, additive increases before a multiplicative one", 0, 0, 1000},
    {"MIN_RATE, lowest rate, of 2^20", RATE(0.001), 1, LINE_RATE},
};

enum { CUTS, ADDITIVE, MULTIPLICATIVE };

static const char* const hpcc_counters[] = {
    "CUTS, samples at or above the target",
    "ADDITIVE, additive increases",
    "MULTIPLICATIVE, multiplicative increases",
};

static const struct algorithm hpcc = {
    .id = 0xBF04,
    .text = "HPCC with rates, by softdpa",
    .parameters = hpcc_parameters,
    .parameter_count = LENGTH(hpcc_parameters),
    .counters = hpcc_counters,
    .counter_count = LENGTH(hpcc_counters),
    .discarded_events = 1 << DOCA_PCC_DEV_EVNT_ROCE_ACK,
};

struct flow {
  uint32_t rate; /* 0 for a new flow. */
  uint32_t stage;
  uint32_t last_rtt;
  struct probing probing;
};

static int64_t after_sample(struct flow* flow, doca_pcc_dev_event_t* event,
                            const uint32_t* parameters, uint32_t* counters) {
  struct load link;
  memcpy(&link, doca_pcc_dev_get_rtt_raw_data(event), sizeof link);
  flow->last_rtt = elapsed(link.sent_ns, doca_pcc_dev_get_timestamp(event));
  const int64_t queue = (int64_t)link.queue_ns * ONE / parameters[BASE_RTT];
  const int64_t load = clamp(link.usage + queue, ONE / 4, 8 * ONE);

  const int overloaded = load >= parameters[ETA];
  if (!overloaded && flow->stage < parameters[MAX_STAGE]) {
    ++flow->stage;
    count(counters, ADDITIVE);
    return flow->rate + parameters[AI];
  }
  flow->stage = 0;
  count(counters, overloaded ? CUTS : MULTIPLICATIVE);
  const int64_t step = (int64_t)flow->rate * parameters[ETA] / load - flow->rate;
  return flow->rate + step * parameters[GAIN] / ONE + parameters[AI];
}

static void react(struct flow* flow, doca_pcc_dev_event_t* event, const uint32_t* parameters,
                  uint32_t* counters, doca_pcc_dev_results_t* results) {
  if (flow->rate == 0) flow->rate = LINE_RATE;
  if (doca_pcc_dev_get_ev_attr(event).ev_type == DOCA_PCC_DEV_EVNT_RTT) {
    const int64_t rate = after_sample(flow, event, parameters, counters);
    flow->rate = clamp(rate, parameters[MIN_RATE], LINE_RATE);
  }
  results->rtt_req = keep_probing(&flow->probing, event, parameters[BASE_RTT]);
  results->rate =
      held_back(flow->rate, &flow->probing, event, parameters[BASE_RTT], flow->last_rtt);
}

#define ALGORITHM hpcc
#define REACT react
#include "../common/entry_points.h"
