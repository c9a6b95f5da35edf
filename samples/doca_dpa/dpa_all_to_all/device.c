#include <doca_dpa_dev_rdma.h>

#include "plan.h"

/* Writes a block to every rank, and returns when those have arrived and every rank's has come. A
 * write with an immediate gives a completion at both ends, so there are two for each rank. */
__dpa_global__ void all_to_all(doca_dpa_dev_uintptr_t address) {
  struct plan* plan = (struct plan*)address;
  doca_dpa_dev_device_set(plan->device);
  for (uint32_t i = 0; i < plan->ranks; i++) {
    doca_dpa_dev_rdma_post_receive(plan->rdma, plan->key, 0, 0);
  }
  for (uint32_t i = 0; i < plan->ranks; i++) {
    /* Each rank starts with itself, so that they do not all write to the same one at once. */
    const struct transfer* next = &plan->transfers[(plan->rank + i) % plan->ranks];
    doca_dpa_dev_rdma_post_write_imm(plan->rdma, next->connection, next->peer_key, next->to,
                                     plan->key, next->from, plan->block_bytes, plan->rank,
                                     DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
  }
  for (uint32_t left = 2 * plan->ranks; left != 0 && plan->failures == 0; left--) {
    doca_dpa_dev_completion_element_t element;
    while (!doca_dpa_dev_get_completion(plan->completion, &element)) doca_dpa_dev_yield();
    const doca_dpa_dev_completion_type_t type = doca_dpa_dev_get_completion_type(element);
    if (type != DOCA_DPA_DEV_COMP_SEND && type != DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM) {
      plan->failures++;
    }
    doca_dpa_dev_completion_ack(plan->completion, 1);
  }
}
