/* Device code of a PCC notification point, which answers RTT probes. Link with -ldoca_pcc_np_dev.
 */
#ifndef DOCA_PCC_NP_DEV_H_
#define DOCA_PCC_NP_DEV_H_

#include "doca_pcc_dev_services.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The program defines this. It is called for each probe, and what it writes at `out->data` reaches
 * the sender's algorithm unchanged. If it fails, no response is sent (inferred).
 */
doca_pcc_dev_error_t doca_pcc_dev_np_user_packet_handler(
    struct doca_pcc_np_dev_request_packet* in, struct doca_pcc_np_dev_response_packet* out);

#ifdef __cplusplus
}
#endif

/* The Ethernet frame. All of it is in network order. */
FORCE_INLINE uint8_t* doca_pcc_np_dev_get_raw_packet(
    const struct doca_pcc_np_dev_request_packet* in) {
  return in->data;
}

FORCE_INLINE size_t
doca_pcc_np_dev_get_raw_packet_size(const struct doca_pcc_np_dev_request_packet* in) {
  return in->size;
}

/* The UDP header. In an IFA2 probe, the switches' records follow it. */
FORCE_INLINE uint8_t* doca_pcc_np_dev_get_l4_header(
    const struct doca_pcc_np_dev_request_packet* in) {
  return in->data + in->l4_offset;
}

FORCE_INLINE size_t doca_pcc_np_dev_get_l4_size(const struct doca_pcc_np_dev_request_packet* in) {
  return in->size - in->l4_offset;
}

/* What follows the MAD header: the sender's time, then its custom header. */
FORCE_INLINE uint8_t* doca_pcc_np_dev_get_payload(const struct doca_pcc_np_dev_request_packet* in) {
  return in->data + in->payload_offset;
}

FORCE_INLINE size_t
doca_pcc_np_dev_get_payload_size(const struct doca_pcc_np_dev_request_packet* in) {
  return in->size - in->payload_offset;
}

/* When the probe arrived: 30 bits, by the clock that doca_pcc_np_set_ts_source chose. */
FORCE_INLINE uint32_t doca_pcc_np_dev_get_t2_ns(const struct doca_pcc_np_dev_request_packet* in) {
  return in->t2_ns;
}

FORCE_INLINE uint32_t
doca_pcc_np_dev_get_port_num(const struct doca_pcc_np_dev_request_packet* in) {
  return in->port_num;
}

/* Which of the host's probe formats it matched. */
FORCE_INLINE uint32_t
doca_pcc_np_dev_get_packet_probe_type_slot(const struct doca_pcc_np_dev_request_packet* in) {
  return in->probe_type_slot;
}

FORCE_INLINE uint8_t doca_pcc_np_dev_get_l3_ttl(const struct doca_pcc_np_dev_request_packet* in) {
  return in->l3_ttl;
}

/* Ports have one plane. */
FORCE_INLINE uint32_t
doca_pcc_np_dev_get_plane_num(const struct doca_pcc_np_dev_request_packet* in) {
  (void)in;
  return 0;
}

/* Probes have no VLAN tag. */
FORCE_INLINE uint32_t
doca_pcc_np_dev_get_vlan_tci(const struct doca_pcc_np_dev_request_packet* in) {
  (void)in;
  return 0;
}

FORCE_INLINE size_t
doca_pcc_np_dev_get_max_response_size(const struct doca_pcc_np_dev_response_packet* out) {
  (void)out;
  return 12;
}

#endif /* DOCA_PCC_NP_DEV_H_ */
