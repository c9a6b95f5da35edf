/* Comch message queues: short messages between the host and the DPA, one direction to a queue.
 * Library: doca-comch. The device's calls are in doca_dpa_dev_comch_msgq.h. */
#ifndef DOCA_COMCH_MSGQ_H_
#define DOCA_COMCH_MSGQ_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_comch_consumer;
struct doca_comch_msgq;
struct doca_comch_producer;
struct doca_dev;
struct doca_dpa;

/* The order is create, set, start, and then make its producers and consumers. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_create(struct doca_dev* dev,
                                                      struct doca_comch_msgq** msgq);

/* From 1, the default, to 1024 (inferred). Like every setter, DOCA_ERROR_BAD_STATE once it is
 * started. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_max_num_consumers(struct doca_comch_msgq* msgq,
                                                                     uint32_t max_num_consumers);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_max_num_producers(struct doca_comch_msgq* msgq,
                                                                     uint32_t max_num_producers);

/* Puts all its consumers, or all its producers, on a DPA context of the queue's device. Each of
 * them then needs doca_ctx_set_datapath_on_dpa. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_dpa_consumer(struct doca_comch_msgq* msgq,
                                                                struct doca_dpa* dpa);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_set_dpa_producer(struct doca_comch_msgq* msgq,
                                                                struct doca_dpa* dpa);

/* It must be started before its producers and consumers are made. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_start(struct doca_comch_msgq* msgq);

/* Each gets the lowest free ID, from 1. On the host their tasks have a NULL buffer, and carry only
 * immediate data. DOCA_ERROR_NO_MEMORY: the queue has its maximum. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_consumer_create(
    struct doca_comch_msgq* msgq, struct doca_comch_consumer** consumer);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_producer_create(
    struct doca_comch_msgq* msgq, struct doca_comch_producer** producer);

/* DOCA_ERROR_IN_USE: a producer or a consumer still exists. */
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_stop(struct doca_comch_msgq* msgq);
DOCA_EXPERIMENTAL doca_error_t doca_comch_msgq_destroy(struct doca_comch_msgq* msgq);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_COMCH_MSGQ_H_ */
