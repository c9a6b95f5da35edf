/* Each function hangs or not by its argument. The tests find lines by their @ marks. */
#include <doca_dpa_dev_rdma.h>

#include "types.h"

/* Adds the elements that it takes to the event. `limit` says how it behaves. */
__dpa_global__ void drain(uint64_t argument) {
  struct station* station = (struct station*)argument;
  doca_dpa_dev_completion_element_t element;
  uint64_t taken = 0;
  for (; doca_dpa_dev_get_completion(station->completions, &element); taken++) {
    if (station->limit & ACKS) doca_dpa_dev_completion_ack(station->completions, 1);
    if (station->limit & ACKS_IN_FOURS && ++station->count % 4 == 0)
      doca_dpa_dev_completion_ack(station->completions, 4);
  }
  if (taken != 0) doca_dpa_dev_sync_event_update_add(station->event, taken);
  if (station->limit & ARMS) doca_dpa_dev_completion_request_notification(station->completions);
  if (station->limit & FINISHES) doca_dpa_dev_thread_finish();       /* @finish */
  if (!(station->limit & RETURNS)) doca_dpa_dev_thread_reschedule(); /* @reschedule */
}

/* Tells the host, and keeps its EU until `sum` is set. */
__dpa_global__ void hold_eu(uint64_t argument) {
  volatile struct station* station = (struct station*)argument;
  doca_dpa_dev_sync_event_update_add(station->event, 1);
  while (station->sum == 0) continue; /* @hold */
  doca_dpa_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t wake(uint64_t notification) {
  doca_dpa_dev_thread_notify(notification);
  return 0;
}

__dpa_rpc__ uint64_t send_word(uint64_t rdma, uint32_t key, uint64_t from, uint32_t flags) {
  doca_dpa_dev_rdma_post_send(rdma, 0, key, from, 8, flags); /* @send */
  return 0;
}

__dpa_global__ void poll_volatile(uint64_t flag) {
  while (*(volatile uint64_t*)flag == 0) continue; /* @volatile */
}

__dpa_rpc__ uint64_t poll_in_rpc(uint64_t flag) {
  while (*(volatile uint64_t*)flag == 0) continue; /* @rpc */
  return 7;
}

/* An optimiser loads the flag once. */
/* clang-format off */
__dpa_global__ void poll_plain(uint64_t flag) {
  for (;;) if (*(uint64_t*)flag != 0) break; /* @plain */
}

__dpa_global__ void poll_a_copy(uint64_t flag) {
  const uint64_t copy = *(uint64_t*)flag;
  for (;;) if (copy != 0) break; /* @copy */
}
/* clang-format on */

/* Never waits, and never ends unless the second word is set. */
__dpa_global__ void churn(uint64_t words) {
  volatile uint64_t* word = (uint64_t*)words;
  while (word[1] == 0) {
    for (uint64_t step = 0; step < 100000; step++) word[0] = word[0] * 3 + step;
  }
}
