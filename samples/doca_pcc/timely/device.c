/*
 * TIMELY: Mittal et al., "TIMELY: RTT-based Congestion Control for the Datacenter", SIGCOMM 2015.
 *
 * Below one RTT the rate rises, and above another it falls. Between them it follows the smoothed
 * gradient of the RTT. The paper samples at the end of each segment; here a probe does, at most
 * once in MIN_RTT. Its step of 10 Mb/s at 10 Gb/s is a share of the port's speed.
 */
#include "../common/probing.h"

enum { T_LOW, T_HIGH, MIN_RTT, ALPHA, BETA, AI, HAI_STEPS, MIN_RATE };

static const struct parameter timely_parameters[] = {
    {"T_LOW, ns of RTT below which the rate rises", 50000, 0, 1000000000},
    {"T_HIGH, ns of RTT above which the rate falls", 500000, 1, 1000000000},
    {"MIN_RTT, ns by which the gradient is divided", 20000, 100, 1000000000},
    {"ALPHA, weight of the newest difference, of 65536", FACTOR(0.875), 1, ONE},
    {"BETA, multiplicative decrease, of 65536", FACTOR(0.8), 0, ONE},
    {"AI, additive increase, of 2^20", RATE(0.001), 0, LINE_RATE},
    {"HAI_STEPS, increases in a row after which each is this many", 5, 1, 1000},
    {"MIN_RATE, lowest rate, of 2^20", RATE(0.001), 1, LINE_RATE},
};

enum { BELOW_LOW, ABOVE_HIGH, FALLING, RISING };

static const char* const timely_counters[] = {
    "BELOW_LOW, samples below T_LOW",
    "ABOVE_HIGH, samples above T_HIGH",
    "FALLING, samples between them with no positive gradient",
    "RISING, samples between them with a positive gradient",
};

static const struct algorithm timely = {
    .id = 0xBF03,
    .text = "TIMELY, by softdpa",
    .parameters = timely_parameters,
    .parameter_count = LENGTH(timely_parameters),
    .counters = timely_counters,
    .counter_count = LENGTH(timely_counters),
    .discarded_events = 1 << DOCA_PCC_DEV_EVNT_ROCE_ACK,
};

struct flow {
  uint32_t rate;     /* 0 for a new flow. */
  uint32_t last_rtt; /* 0 before the first sample. */
  int32_t difference;
  uint32_t increases; /* In a row. */
  struct probing probing;
};

static int64_t raised(struct flow* flow, const uint32_t* parameters) {
  const uint32_t steps = parameters[HAI_STEPS];
  if (flow->increases < steps) ++flow->increases;
  return flow->rate + (int64_t)parameters[AI] * (flow->increases < steps ? 1 : steps);
}

static int64_t lowered(struct flow* flow, int64_t cut) {
  flow->increases = 0;
  return flow->rate * (ONE - clamp(cut, 0, ONE)) / ONE;
}

static int64_t after_sample(struct flow* flow, int64_t rtt, const uint32_t* parameters,
                            uint32_t* counters) {
  const int64_t newest = flow->last_rtt == 0 ? 0 : rtt - flow->last_rtt;
  flow->last_rtt = rtt;
  flow->difference += (newest - flow->difference) * parameters[ALPHA] / ONE;
  if (rtt < parameters[T_LOW]) {
    count(counters, BELOW_LOW);
    return raised(flow, parameters);
  }
  if (rtt > parameters[T_HIGH]) {
    count(counters, ABOVE_HIGH);
    return lowered(flow, parameters[BETA] * (rtt - parameters[T_HIGH]) / rtt);
  }
  count(counters, flow->difference <= 0 ? FALLING : RISING);
  if (flow->difference <= 0) return raised(flow, parameters);
  return lowered(flow, (int64_t)parameters[BETA] * flow->difference / parameters[MIN_RTT]);
}

static void react(struct flow* flow, doca_pcc_dev_event_t* event, const uint32_t* parameters,
                  uint32_t* counters, doca_pcc_dev_results_t* results) {
  if (flow->rate == 0) flow->rate = LINE_RATE;
  if (doca_pcc_dev_get_ev_attr(event).ev_type == DOCA_PCC_DEV_EVNT_RTT) {
    const int64_t rate = after_sample(flow, round_trip_ns(event), parameters, counters);
    flow->rate = clamp(rate, parameters[MIN_RATE], LINE_RATE);
  }
  results->rate = flow->rate;
  results->rtt_req = keep_probing(&flow->probing, event, parameters[MIN_RTT]);
}

#define ALGORITHM timely
#define REACT react
#include "../common/entry_points.h"
