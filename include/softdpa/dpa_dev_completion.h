/* Completion contexts for device code. Include doca_dpa_dev.h, not this file. */
#ifndef SOFTDPA_DPA_DEV_COMPLETION_H_
#define SOFTDPA_DPA_DEV_COMPLETION_H_

#include "dpa_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The address of a 64-byte entry in mlx5's layout. It is valid until it is acked. */
typedef uint64_t doca_dpa_dev_completion_element_t;

typedef enum {
  DOCA_DPA_DEV_COMP_SEND = 0x0, /* Any success but a receive's. */
  DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM = 0x1,
  DOCA_DPA_DEV_COMP_RECV_SEND = 0x2,
  DOCA_DPA_DEV_COMP_RECV_SEND_IMM = 0x3,
  DOCA_DPA_DEV_COMP_SEND_ERR = 0xD,
  DOCA_DPA_DEV_COMP_RECV_ERR = 0xE
} doca_dpa_dev_completion_type_t;

/* Returns 1 and gives the next element, or returns 0. The element keeps its place until acked. */
int doca_dpa_dev_get_completion(doca_dpa_dev_completion_t dpa_comp_handle,
                                doca_dpa_dev_completion_element_t* comp_element);

/* Frees the places of the `num_comp` oldest elements, which must have been read. */
void doca_dpa_dev_completion_ack(doca_dpa_dev_completion_t dpa_comp_handle, uint64_t num_comp);

/* Asks for one activation of the context's thread, as soon as it has an element that is not acked.
 * Elements arrive whether or not it is armed. */
void doca_dpa_dev_completion_request_notification(doca_dpa_dev_completion_t dpa_comp_handle);

/* For these headers: a big-endian field of an element. */
static inline uint64_t softdpa_dev_element_field(uint64_t element, int offset, int size) {
  const volatile uint8_t* bytes = (const volatile uint8_t*)element + offset;
  uint64_t value = 0;
  int i;
  for (i = 0; i < size; i++) value = value << 8 | bytes[i];
  return value;
}

static inline doca_dpa_dev_completion_type_t doca_dpa_dev_get_completion_type(
    doca_dpa_dev_completion_element_t comp_element) {
  return (doca_dpa_dev_completion_type_t)(softdpa_dev_element_field(comp_element, 63, 1) >> 4);
}

/* For async ops their user data, for RDMA the connection's ID, for Verbs the QP's user index. */
static inline uint32_t doca_dpa_dev_get_completion_user_data(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 32, 4);
}

/* Only for the two types with an immediate. */
static inline uint32_t doca_dpa_dev_get_completion_immediate(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 36, 4);
}

/* What the Verbs call that posted the request returned. */
static inline uint32_t doca_dpa_dev_completion_element_get_wqe_counter(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 60, 2) + 1;
}

static inline uint32_t doca_dpa_dev_completion_element_get_qpn(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 57, 3);
}

/* Only for a receive from a Verbs SRQ. */
static inline uint32_t doca_dpa_dev_completion_element_get_srqn(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 28, 4);
}

static inline uint32_t doca_dpa_dev_completion_element_get_received_bytes(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 44, 4);
}

/* Of the send side: the request's doca_dpa_dev_verbs_send_wr_opcode. */
static inline uint32_t doca_dpa_dev_completion_element_get_swqe_opcode(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 56, 1);
}

/* Only for the two error types. The values are the MLX5_CQE_SYNDROME ones of mlx5dv.h. */
static inline uint32_t doca_dpa_dev_completion_element_get_error_syndrome(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 55, 1);
}

/* Likewise. Always 0 here. */
static inline uint32_t doca_dpa_dev_completion_element_get_vendor_error_syndrome(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 54, 1);
}

/* Not for the error types. Free-running nanoseconds, which may lag by a millisecond. */
static inline uint64_t doca_dpa_dev_completion_element_get_timestamp(
    doca_dpa_dev_completion_element_t comp_element) {
  return softdpa_dev_element_field(comp_element, 48, 8);
}

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPA_DPA_DEV_COMPLETION_H_ */
