/*
 * An algorithm that needs nothing from the switches, in the manner of ZTR-RTT. It is not NVIDIA's,
 * whose control law is not public, and its results say nothing about that one's.
 *
 * Once a round trip, the rate is scaled by how far the RTT is from a target and by how fast it is
 * changing. The second term damps the first: the RTT's slope is the overload of the bottleneck. A
 * constant increase makes flows converge to equal shares, and a larger one fills an idle path.
 */
#include "../common/probing.h"

enum {
  TARGET_RTT,
  LEVEL_GAIN,
  SLOPE_GAIN,
  MAX_DEC,
  MAX_INC,
  AI,
  HAI,
  HAI_PERIOD,
  MIN_RATE,
  PROBE_INTERVAL,
};

static const struct parameter rtt_parameters[] = {
    {"TARGET_RTT, ns; above the RTT of the longest idle path", 20000, 100, 1000000000},
    {"LEVEL_GAIN, weight of the distance from the target, of 65536", FACTOR(0.12), 0, ONE},
    {"SLOPE_GAIN, weight of the RTT's slope, of 65536", FACTOR(0.4), 0, ONE},
    {"MAX_DEC, largest cut, of 65536", FACTOR(0.5), 0, ONE},
    {"MAX_INC, largest multiplicative increase, of 65536", FACTOR(0.1), 0, ONE},
    {"AI, additive increase, of 2^20", RATE(0.002), 0, LINE_RATE},
    {"HAI, hyper increase, of 2^20", RATE(0.01), 0, LINE_RATE},
    {"HAI_PERIOD, ns without congestion before hyper increase", 200000, 0, 1000000000},
    {"MIN_RATE, lowest rate, of 2^20", RATE(0.001), 1, LINE_RATE},
    {"PROBE_INTERVAL, least ns between probes", 10000, 0, 1000000000},
};

enum { SAMPLES, CUTS, HYPER_INCREASES, NACKS };

static const char* const rtt_counters[] = {
    "SAMPLES, RTT events",
    "CUTS, samples that lowered the rate",
    "HYPER_INCREASES, samples after a calm period",
    "NACKS, NACK events, each of which halves the rate",
};

static const struct algorithm rtt_algorithm = {
    .id = 0xBF02,
    .text = "RTT, by softdpa; not NVIDIA's ZTR-RTT",
    .parameters = rtt_parameters,
    .parameter_count = LENGTH(rtt_parameters),
    .counters = rtt_counters,
    .counter_count = LENGTH(rtt_counters),
    .discarded_events = 1 << DOCA_PCC_DEV_EVNT_ROCE_ACK,
};

struct flow {
  uint32_t rate;     /* 0 for a new flow. */
  uint32_t last_rtt; /* 0 before the first sample. */
  uint32_t last_sent;
  uint32_t calm_since;
  struct probing probing;
};

static int64_t after_sample(struct flow* flow, doca_pcc_dev_event_t* event,
                            const uint32_t* parameters, uint32_t* counters) {
  const uint32_t now = doca_pcc_dev_get_timestamp(event);
  const int64_t rtt = round_trip_ns(event);
  const uint32_t sent = now - rtt;
  const int64_t spacing = clamp(elapsed(flow->last_sent, sent), 1, UINT32_MAX);
  const int64_t level = (rtt - parameters[TARGET_RTT]) * parameters[LEVEL_GAIN] / rtt;
  const int64_t slope =
      flow->last_rtt == 0 ? 0 : (rtt - flow->last_rtt) * parameters[SLOPE_GAIN] / spacing;
  const int64_t cut = clamp(level + slope, -(int64_t)parameters[MAX_INC], parameters[MAX_DEC]);
  flow->last_rtt = rtt;
  flow->last_sent = sent;

  if (cut > 0) flow->calm_since = now;
  const int calm = elapsed(flow->calm_since, now) > parameters[HAI_PERIOD];
  const int64_t rate = flow->rate * (ONE - cut) / ONE + parameters[calm ? HAI : AI];
  count(counters, SAMPLES);
  if (calm) count(counters, HYPER_INCREASES);
  if (rate < flow->rate) count(counters, CUTS);
  return rate;
}

static void react(struct flow* flow, doca_pcc_dev_event_t* event, const uint32_t* parameters,
                  uint32_t* counters, doca_pcc_dev_results_t* results) {
  const uint32_t type = doca_pcc_dev_get_ev_attr(event).ev_type;
  if (flow->rate == 0) {
    flow->rate = LINE_RATE;
    flow->calm_since = doca_pcc_dev_get_timestamp(event);
  }
  int64_t rate = flow->rate;
  if (type == DOCA_PCC_DEV_EVNT_RTT) {
    rate = after_sample(flow, event, parameters, counters);
  } else if (type == DOCA_PCC_DEV_EVNT_ROCE_NACK) {
    rate /= 2;
    flow->calm_since = doca_pcc_dev_get_timestamp(event);
    count(counters, NACKS);
  }
  flow->rate = clamp(rate, parameters[MIN_RATE], LINE_RATE);
  results->rtt_req = keep_probing(&flow->probing, event, parameters[PROBE_INTERVAL]);
  results->rate =
      held_back(flow->rate, &flow->probing, event, parameters[TARGET_RTT], flow->last_rtt);
}

#define ALGORITHM rtt_algorithm
#define REACT react
#include "../common/entry_points.h"
