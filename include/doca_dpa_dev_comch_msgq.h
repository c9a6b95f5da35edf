/*
 * Comch message queues for device code. Link with -ldoca_dpa_dev_comm.
 *
 * A producer's messages arrive in order. One whose consumer has no receive posted waits, with all
 * that are behind it, and nothing is lost. `flags` are of doca_dpa_dev_submit_flag.
 */
#ifndef DOCA_DPA_DEV_COMCH_MSGQ_H_
#define DOCA_DPA_DEV_COMCH_MSGQ_H_

#include "doca_dpa_dev.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Valid until it is acked. */
typedef uint64_t doca_dpa_dev_comch_consumer_completion_element_t;

/* Posts `num_msgs` receives. A consumer starts with none. */
void doca_dpa_dev_comch_consumer_ack(doca_dpa_dev_comch_consumer_t consumer, uint32_t num_msgs);

/* As doca_dpa_dev_get_completion, doca_dpa_dev_completion_ack and
 * doca_dpa_dev_completion_request_notification. */
int doca_dpa_dev_comch_consumer_get_completion(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle,
    doca_dpa_dev_comch_consumer_completion_element_t* comp_element);
void doca_dpa_dev_comch_consumer_completion_ack(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle, uint64_t num_comp);
void doca_dpa_dev_comch_consumer_completion_request_notification(
    doca_dpa_dev_comch_consumer_completion_t consumer_comp_handle);

/* The message, which lies in the element and is aligned for any type. */
static inline const uint8_t* doca_dpa_dev_comch_consumer_get_completion_imm(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element, uint32_t* imm_length) {
  *imm_length = (uint32_t)softdpa_dev_element_field(comp_element, 44, 4);
  return (const uint8_t*)comp_element;
}

static inline uint32_t doca_dpa_dev_comch_consumer_get_completion_producer_id(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 36, 4);
}

/* What doca_comch_consumer_set_completion was given. The name is inferred. */
static inline uint32_t doca_dpa_dev_comch_consumer_get_completion_user_data(
    doca_dpa_dev_comch_consumer_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 32, 4);
}

/* Sends up to the consumer's immediate data length, which is copied during the call. */
void doca_dpa_dev_comch_producer_post_send_imm_only(doca_dpa_dev_comch_producer_t producer,
                                                    uint32_t consumer_id, const uint8_t* imm,
                                                    uint32_t imm_length, uint32_t flags);

/* Copies between two mmaps, and then sends `imm`. */
void doca_dpa_dev_comch_producer_dma_copy(doca_dpa_dev_comch_producer_t producer,
                                          uint32_t consumer_id, doca_dpa_dev_mmap_t dst_mmap,
                                          uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap,
                                          uint64_t src_addr, size_t length, const uint8_t* imm,
                                          uint32_t imm_length, uint32_t flags);

/* 1 if the consumer has no receive posted, or else 0. */
int doca_dpa_dev_comch_producer_is_consumer_empty(doca_dpa_dev_comch_producer_t producer,
                                                  uint32_t consumer_id);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DPA_DEV_COMCH_MSGQ_H_ */
