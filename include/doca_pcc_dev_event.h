/* Reading a congestion event. Times are in nanoseconds, and wrap at 2^32. */
#ifndef DOCA_PCC_DEV_EVENT_H_
#define DOCA_PCC_DEV_EVENT_H_

#include "doca_pcc_dev_common.h"

/* Any event. */

FORCE_INLINE doca_pcc_dev_event_general_attr_t
doca_pcc_dev_get_ev_attr(doca_pcc_dev_event_t* event) {
  return event->ev_attr;
}

/* The same for all events of a flow. */
FORCE_INLINE uint32_t doca_pcc_dev_get_flowtag(doca_pcc_dev_event_t* event) {
  return event->flow_tag;
}

FORCE_INLINE uint32_t doca_pcc_dev_get_timestamp(doca_pcc_dev_event_t* event) {
  return event->timestamp;
}

/* The PSN of the last packet that the event stands for. */
FORCE_INLINE uint32_t doca_pcc_dev_get_sn(doca_pcc_dev_event_t* event) {
  return event->sn;
}

/* TX, ACK, NACK and CNP events. One can stand for many packets. */

/* The time of the first. */
FORCE_INLINE uint32_t doca_pcc_dev_get_roce_first_timestamp(doca_pcc_dev_event_t* event) {
  return event->ev_spec_attr.roce_tx.first_timestamp;
}

/* Only for TX. */
FORCE_INLINE doca_pcc_dev_roce_tx_cntrs_t
doca_pcc_dev_get_roce_tx_cntrs(doca_pcc_dev_event_t* event) {
  return event->ev_spec_attr.roce_tx.cntrs;
}

/* The sending QP. As on BlueField-3, it means nothing unless the event is TX. */
FORCE_INLINE uint32_t doca_pcc_dev_get_flow_qpn(doca_pcc_dev_event_t* event) {
  return __builtin_bswap32(event->ev_spec_attr.roce_tx.extra.flow_qpn) & 0xFFFFFF;
}

/* Not for TX. */
FORCE_INLINE uint32_t doca_pcc_dev_get_roce_ack_first_sn(doca_pcc_dev_event_t* event) {
  return event->ev_spec_attr.ack_nack_cnp.first_sn;
}

/* Not for TX. */
FORCE_INLINE doca_pcc_dev_ack_nack_cnp_extra_t
doca_pcc_dev_get_ack_nack_cnp_extra(doca_pcc_dev_event_t* event) {
  return event->ev_spec_attr.ack_nack_cnp.extra;
}

/* RTT events. */

/* When the probe left. The round trip is the event's timestamp less this. */
FORCE_INLINE uint32_t doca_pcc_dev_get_rtt_req_send_timestamp(doca_pcc_dev_event_t* event) {
  return __builtin_bswap32(event->ev_spec_attr.rtt_tstamp.req_send_timestamp);
}

/* When it arrived, by the peer's clock. */
FORCE_INLINE uint32_t doca_pcc_dev_get_rtt_req_recv_timestamp(doca_pcc_dev_event_t* event) {
  return __builtin_bswap32(event->ev_spec_attr.rtt_tstamp.req_recv_timestamp);
}

/* When the response left, by the peer's clock. */
FORCE_INLINE uint32_t doca_pcc_dev_get_rtt_resp_send_timestamp(doca_pcc_dev_event_t* event) {
  return __builtin_bswap32(event->ev_spec_attr.rtt_tstamp.resp_send_timestamp);
}

/* The bytes that a notification point's handler wrote. They take the place of the three stamps. */
FORCE_INLINE unsigned char* doca_pcc_dev_get_rtt_raw_data(doca_pcc_dev_event_t* event) {
  return (unsigned char*)&event->ev_spec_attr.rtt_tstamp;
}

FORCE_INLINE size_t doca_pcc_dev_get_rtt_raw_data_size(doca_pcc_dev_event_t* event) {
  return sizeof(event->ev_spec_attr.rtt_tstamp);
}

/* The speed of the peer's port: 0 to 6 for 25, 40, 50, 100, 200, 400 and 800 Gb/s. */
FORCE_INLINE uint32_t doca_pcc_dev_get_rtt_resp_port_type(doca_pcc_dev_event_t* event) {
  return event->rtt_resp_port_type;
}

/* What only later cards report. Each is 0. */

#define _DOCA_PCC_DEV_ABSENT(name)                                             \
  FORCE_INLINE uint32_t doca_pcc_dev_get_##name(doca_pcc_dev_event_t* event) { \
    (void)event;                                                               \
    return 0;                                                                  \
  }
_DOCA_PCC_DEV_ABSENT(ttl_hoplimit)
_DOCA_PCC_DEV_ABSENT(dscp)
_DOCA_PCC_DEV_ABSENT(fw_settings)
_DOCA_PCC_DEV_ABSENT(rtt_resp_version)
_DOCA_PCC_DEV_ABSENT(sack_ecn_mark)
_DOCA_PCC_DEV_ABSENT(sack_tx_timestamp)
_DOCA_PCC_DEV_ABSENT(trimm_nack_tx_timestamp)
_DOCA_PCC_DEV_ABSENT(roce_tx_rp_accumulate_send_bytes)
_DOCA_PCC_DEV_ABSENT(cc_hint)
_DOCA_PCC_DEV_ABSENT(cc_hint_id)
_DOCA_PCC_DEV_ABSENT(cc_hint_usn)
#undef _DOCA_PCC_DEV_ABSENT

#endif /* DOCA_PCC_DEV_EVENT_H_ */
