#include <ctype.h>
#include <doca_dpa_dev_comch_msgq.h>

#include "state.h"

/* A consumer starts with no receives. Despite its name, this call posts them. */
__dpa_rpc__ uint64_t post_receives(doca_dpa_dev_comch_consumer_t consumer) {
  doca_dpa_dev_comch_consumer_ack(consumer, QUEUE_DEPTH);
  return 0;
}

/* Sends each message back in capitals. */
__dpa_global__ void shout(doca_dpa_dev_uintptr_t address) {
  const struct state* state = (struct state*)address;
  doca_dpa_dev_comch_consumer_completion_element_t element;
  while (doca_dpa_dev_comch_consumer_get_completion(state->arrivals, &element)) {
    uint32_t length;
    uint8_t reply[MESSAGE_BYTES];
    const uint8_t* message = doca_dpa_dev_comch_consumer_get_completion_imm(element, &length);
    for (uint32_t i = 0; i < length; i++) reply[i] = toupper(message[i]);
    doca_dpa_dev_comch_consumer_completion_ack(state->arrivals, 1);
    doca_dpa_dev_comch_consumer_ack(state->consumer, 1);
    doca_dpa_dev_comch_producer_post_send_imm_only(
        state->producer, state->host_consumer_id, reply, length,
        DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
  }
  doca_dpa_dev_comch_consumer_completion_request_notification(state->arrivals);
  doca_dpa_dev_thread_reschedule();
}
