/*
 * DCQCN: Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015.
 *
 * A CNP cuts the rate by a part that grows with how often CNPs come. Without them, a timer and a
 * byte counter move the rate back to where it was cut, and then beyond. PCC has no timers, so each
 * event first catches up on the periods that have passed.
 *
 * The defaults are the paper's, with its steps at 40 Gb/s as shares of the port's speed. The
 * exception is CLAMP_TARGET: by the paper's rule, each CNP that a draining queue still causes
 * lowers the target too, and the link then idles for milliseconds.
 */
#ifndef SAMPLES_PCC_DCQCN_H_
#define SAMPLES_PCC_DCQCN_H_

#include "../common/algorithm.h"

enum {
  DCQCN_G,
  DCQCN_ALPHA_PERIOD,
  DCQCN_RATE_PERIOD,
  DCQCN_BYTE_PERIOD,
  DCQCN_FAST_STEPS,
  DCQCN_AI,
  DCQCN_HAI,
  DCQCN_MIN_RATE,
  DCQCN_CLAMP_TARGET,
};

static const struct parameter dcqcn_parameters[] = {
    {"G, weight of the newest period in alpha, of 65536", ONE / 256, 1, ONE},
    {"ALPHA_PERIOD, ns without a CNP after which alpha decays (K)", 55000, 1000, 1000000000},
    {"RATE_PERIOD, ns between increases (T)", 55000, 1000, 1000000000},
    {"BYTE_PERIOD, bytes between increases (B)", 10000000, 1024, 1 << 30},
    {"FAST_STEPS, increases that only recover (F)", 5, 0, 1000},
    {"AI, additive increase, of 2^20", RATE(0.001), 0, LINE_RATE},
    {"HAI, hyper increase, of 2^20", RATE(0.01), 0, LINE_RATE},
    {"MIN_RATE, lowest rate, of 2^20", RATE(0.001), 1, LINE_RATE},
    {"CLAMP_TARGET, 1 if every cut lowers the target, 0 if only the first of a run", 0, 0, 1},
};

enum { DCQCN_CUTS, DCQCN_RECOVERIES, DCQCN_INCREASES, DCQCN_HYPER_INCREASES };

static const char* const dcqcn_counters[] = {
    "CUTS, CNP events",
    "RECOVERIES, steps of fast recovery",
    "INCREASES, additive increases",
    "HYPER_INCREASES, hyper increases",
};

static const struct algorithm dcqcn = {
    .id = 0xBF01,
    .text = "DCQCN, by softdpa",
    .parameters = dcqcn_parameters,
    .parameter_count = LENGTH(dcqcn_parameters),
    .counters = dcqcn_counters,
    .counter_count = LENGTH(dcqcn_counters),
    .discarded_events = 1 << DOCA_PCC_DEV_EVNT_ROCE_ACK,
};

#define DCQCN_ALPHA_ONE (1u << 30)
/* The most periods that one event makes up for, which bounds its time. */
#define DCQCN_CATCH_UP 256

struct dcqcn_flow {
  uint32_t rate; /* 0 for a new flow. */
  uint32_t target;
  uint32_t alpha;
  uint32_t alpha_since; /* The starts of the current periods. */
  uint32_t rate_since;
  uint32_t bytes;
  uint32_t timer_steps; /* Since the last cut. */
  uint32_t byte_steps;
};
_Static_assert(sizeof(struct dcqcn_flow) <= sizeof(doca_pcc_dev_algo_ctxt_t), "too big");

/* Takes the whole periods that have passed off a timer. */
static inline uint32_t dcqcn_expiries(uint32_t* since, uint32_t now, uint32_t period) {
  const uint32_t passed = elapsed(*since, now);
  if (passed < period) return 0;
  *since += passed - passed % period;
  return clamp(passed / period, 0, DCQCN_CATCH_UP);
}

static inline void dcqcn_decay(struct dcqcn_flow* flow, const uint32_t* parameters) {
  flow->alpha = doca_pcc_dev_fxp_mult(ONE - parameters[DCQCN_G], flow->alpha);
}

static inline void dcqcn_increase(struct dcqcn_flow* flow, const uint32_t* parameters,
                                  uint32_t* counters) {
  const uint32_t fast = parameters[DCQCN_FAST_STEPS];
  if (flow->timer_steps > fast && flow->byte_steps > fast) {
    flow->target += parameters[DCQCN_HAI];
    count(counters, DCQCN_HYPER_INCREASES);
  } else if (flow->timer_steps >= fast || flow->byte_steps >= fast) {
    flow->target += parameters[DCQCN_AI];
    count(counters, DCQCN_INCREASES);
  } else {
    count(counters, DCQCN_RECOVERIES);
  }
  flow->target = clamp(flow->target, 0, LINE_RATE);
  flow->rate = (flow->rate + flow->target + 1) / 2;
}

static inline void dcqcn_cut(struct dcqcn_flow* flow, uint32_t now, const uint32_t* parameters) {
  if (parameters[DCQCN_CLAMP_TARGET] || flow->timer_steps + flow->byte_steps != 0) {
    flow->target = flow->rate;
  }
  const uint32_t cut = doca_pcc_dev_mult(flow->rate, flow->alpha) / DCQCN_ALPHA_ONE / 2;
  flow->rate = clamp(flow->rate - cut, parameters[DCQCN_MIN_RATE], LINE_RATE);
  dcqcn_decay(flow, parameters);
  flow->alpha += parameters[DCQCN_G] * (DCQCN_ALPHA_ONE / ONE);
  flow->alpha_since = flow->rate_since = now;
  flow->bytes = flow->timer_steps = flow->byte_steps = 0;
}

static inline void dcqcn_catch_up(struct dcqcn_flow* flow, uint32_t now, const uint32_t* parameters,
                                  uint32_t* counters) {
  uint32_t periods = dcqcn_expiries(&flow->alpha_since, now, parameters[DCQCN_ALPHA_PERIOD]);
  for (; periods > 0; --periods) dcqcn_decay(flow, parameters);
  periods = dcqcn_expiries(&flow->rate_since, now, parameters[DCQCN_RATE_PERIOD]);
  for (; periods > 0; --periods) {
    ++flow->timer_steps;
    if (flow->rate < LINE_RATE) dcqcn_increase(flow, parameters, counters);
  }
  for (; flow->bytes >= parameters[DCQCN_BYTE_PERIOD];
       flow->bytes -= parameters[DCQCN_BYTE_PERIOD]) {
    ++flow->byte_steps;
    if (flow->rate < LINE_RATE) dcqcn_increase(flow, parameters, counters);
  }
}

static inline void dcqcn_react(struct dcqcn_flow* flow, doca_pcc_dev_event_t* event,
                               const uint32_t* parameters, uint32_t* counters,
                               doca_pcc_dev_results_t* results) {
  const uint32_t now = doca_pcc_dev_get_timestamp(event);
  const uint32_t type = doca_pcc_dev_get_ev_attr(event).ev_type;
  if (flow->rate == 0)
    *flow = (struct dcqcn_flow){LINE_RATE, LINE_RATE, DCQCN_ALPHA_ONE, now, now, 0, 0, 0};
  if (type == DOCA_PCC_DEV_EVNT_ROCE_TX) {
    flow->bytes += doca_pcc_dev_get_roce_tx_cntrs(event).sent_32bytes * 32;
  }
  dcqcn_catch_up(flow, now, parameters, counters);
  if (type == DOCA_PCC_DEV_EVNT_ROCE_CNP) {
    dcqcn_cut(flow, now, parameters);
    count(counters, DCQCN_CUTS);
  }
  results->rate = flow->rate;
}

#endif /* SAMPLES_PCC_DCQCN_H_ */
