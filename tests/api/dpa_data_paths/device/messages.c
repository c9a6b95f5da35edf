#include <doca_dpa_dev_comch_msgq.h>

#include "types.h"

__dpa_rpc__ uint64_t msgq_receive(uint64_t consumer, uint32_t count) {
  doca_dpa_dev_comch_consumer_ack(consumer, count);
  return 0;
}

__dpa_rpc__ uint64_t msgq_is_empty(uint64_t producer) {
  return doca_dpa_dev_comch_producer_is_consumer_empty(producer, 1);
}

__dpa_rpc__ uint64_t msgq_copy(uint64_t producer, uint32_t consumer, uint32_t key, uint64_t to,
                               uint64_t from) {
  const uint64_t note = 99;
  doca_dpa_dev_comch_producer_dma_copy(producer, consumer, key, to, key, from, 8,
                                       (const uint8_t*)&note, sizeof note, FLUSH);
  return 0;
}

/* Sends `count` numbers from `first` on. If it is `careful`, each waits for a receive. */
__dpa_rpc__ uint64_t msgq_count(uint64_t producer, uint64_t first, uint64_t count, int careful) {
  for (uint64_t number = first; number < first + count; number++) {
    while (careful && doca_dpa_dev_comch_producer_is_consumer_empty(producer, 1)) {
    }
    doca_dpa_dev_comch_producer_post_send_imm_only(producer, 1, (const uint8_t*)&number,
                                                   sizeof number, FLUSH | QUIET);
  }
  return 0;
}

/* Sends each number back, times ten, plus its length, its producer and the user data. */
__dpa_global__ void msgq_echo(uint64_t argument) {
  struct station* station = (struct station*)argument;
  doca_dpa_dev_comch_consumer_completion_element_t element;
  uint32_t count = 0;
  for (; doca_dpa_dev_comch_consumer_get_completion(station->completions, &element); count++) {
    uint32_t length;
    uint64_t reply =
        10 * *(const uint64_t*)doca_dpa_dev_comch_consumer_get_completion_imm(element, &length);
    reply += length + doca_dpa_dev_comch_consumer_get_completion_producer_id(element) +
             doca_dpa_dev_comch_consumer_get_completion_user_data(element);
    doca_dpa_dev_comch_producer_post_send_imm_only(station->queue, 1, (const uint8_t*)&reply,
                                                   sizeof reply, FLUSH | QUIET);
  }
  doca_dpa_dev_comch_consumer_completion_ack(station->completions, count);
  doca_dpa_dev_comch_consumer_completion_request_notification(station->completions);
  doca_dpa_dev_comch_consumer_ack(station->consumer, count);
  doca_dpa_dev_thread_reschedule();
}
