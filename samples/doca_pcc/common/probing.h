/* Keeps one RTT probe of a flow under way, and replaces one that seems lost. */
#ifndef SAMPLES_PCC_PROBING_H_
#define SAMPLES_PCC_PROBING_H_

#include "algorithm.h"

#define PROBE_TIMEOUT_NS 500000u

struct probing {
  uint32_t since; /* When the last probe was asked for, and then when it left. */
  uint8_t started;
  uint8_t waiting;
  uint8_t losses; /* In a row. Each doubles the timeout. */
};

/* Call it on every event. Its result is the event's `rtt_req`. */
static inline uint32_t keep_probing(struct probing* probing, doca_pcc_dev_event_t* event,
                                    uint32_t interval_ns) {
  const doca_pcc_dev_event_general_attr_t attr = doca_pcc_dev_get_ev_attr(event);
  const uint32_t now = doca_pcc_dev_get_timestamp(event);
  if (attr.ev_type == DOCA_PCC_DEV_EVNT_RTT) {
    probing->waiting = probing->losses = 0;
  } else if (attr.ev_type == DOCA_PCC_DEV_EVNT_ROCE_TX &&
             (attr.flags & DOCA_PCC_DEV_TX_FLAG_RTT_REQ_SENT) != 0) {
    probing->since = doca_pcc_dev_get_roce_first_timestamp(event);
  }
  const uint32_t wait = probing->waiting ? PROBE_TIMEOUT_NS << probing->losses : interval_ns;
  if (probing->started && elapsed(probing->since, now) < wait) return 0;
  if (probing->waiting && probing->losses < 6) ++probing->losses;
  probing->since = now;
  probing->started = probing->waiting = 1;
  return 1;
}

/* Of an RTT event that the peer's NIC answered. */
static inline uint32_t round_trip_ns(doca_pcc_dev_event_t* event) {
  const uint32_t sent = doca_pcc_dev_get_rtt_req_send_timestamp(event);
  return clamp(elapsed(sent, doca_pcc_dev_get_timestamp(event)), 1, INT32_MAX);
}

#endif /* SAMPLES_PCC_PROBING_H_ */
