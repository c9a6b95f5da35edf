/* Keeps one RTT probe of a flow under way, and replaces one that seems lost. */
#ifndef SAMPLES_PCC_PROBING_H_
#define SAMPLES_PCC_PROBING_H_

#include "algorithm.h"

#define PROBE_TIMEOUT_NS 500000u

struct probing {
  uint32_t since; /* When the last probe was asked for, and then when it left. */
  uint8_t started;
  uint8_t waiting;
  uint8_t under_way;
  uint8_t losses; /* In a row. Each doubles the timeout. */
};

/* Call it on every event. Its result is the event's `rtt_req`. */
static inline uint32_t keep_probing(struct probing* probing, doca_pcc_dev_event_t* event,
                                    uint32_t interval_ns) {
  const doca_pcc_dev_event_general_attr_t attr = doca_pcc_dev_get_ev_attr(event);
  const uint32_t now = doca_pcc_dev_get_timestamp(event);
  if (attr.ev_type == DOCA_PCC_DEV_EVNT_RTT) {
    probing->waiting = probing->under_way = probing->losses = 0;
  } else if (attr.ev_type == DOCA_PCC_DEV_EVNT_ROCE_TX &&
             (attr.flags & DOCA_PCC_DEV_TX_FLAG_RTT_REQ_SENT) != 0) {
    probing->since = doca_pcc_dev_get_roce_first_timestamp(event);
    probing->under_way = 1;
  }
  const uint32_t wait = probing->waiting ? PROBE_TIMEOUT_NS << probing->losses : interval_ns;
  if (probing->started && elapsed(probing->since, now) < wait) return 0;
  if (probing->waiting && probing->losses < 6) ++probing->losses;
  probing->since = now;
  probing->started = probing->waiting = 1;
  probing->under_way = 0;
  return 1;
}

/*
 * What a window would make of `rate`, which is meant for round trips of up to `base_ns`: longer
 * ones slow the flow in proportion. A probe waits behind the queue that it is to measure, so news
 * of a bad overload comes late. Its lateness is news too, and slows the flow more until it is
 * answered.
 */
static inline uint32_t held_back(uint32_t rate, const struct probing* probing,
                                 doca_pcc_dev_event_t* event, uint32_t base_ns, uint32_t last_rtt) {
  const uint64_t expected = clamp(last_rtt, base_ns, UINT32_MAX);
  const uint64_t age =
      probing->under_way ? elapsed(probing->since, doca_pcc_dev_get_timestamp(event)) : 0;
  const uint64_t longest = age > expected ? age : expected;
  /* Only a packet brings the next event, so some must go. */
  return clamp((uint64_t)rate * base_ns / longest * expected / longest, rate / 256 + 1, rate);
}

/* Of an RTT event that the peer's NIC answered. */
static inline uint32_t round_trip_ns(doca_pcc_dev_event_t* event) {
  const uint32_t sent = doca_pcc_dev_get_rtt_req_send_timestamp(event);
  return clamp(elapsed(sent, doca_pcc_dev_get_timestamp(event)), 1, INT32_MAX);
}

#endif /* SAMPLES_PCC_PROBING_H_ */
