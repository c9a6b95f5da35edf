#include <doca_dpa_dev_rdma.h>

#include "types.h"

__dpa_rpc__ uint64_t try_element(uint64_t completions) {
  doca_dpa_dev_completion_element_t element;
  return doca_dpa_dev_get_completion(completions, &element);
}

__dpa_rpc__ uint64_t await_element(uint64_t completions, uint64_t result) {
  doca_dpa_dev_completion_element_t element;
  while (!doca_dpa_dev_get_completion(completions, &element)) {
  }
  *(struct element*)result =
      (struct element){.type = doca_dpa_dev_get_completion_type(element),
                       .user_data = doca_dpa_dev_get_completion_user_data(element),
                       .immediate = doca_dpa_dev_get_completion_immediate(element),
                       .counter = doca_dpa_dev_completion_element_get_wqe_counter(element),
                       .index = doca_dpa_dev_rdma_completion_get_wr_index(element),
                       .qp = doca_dpa_dev_completion_element_get_qpn(element),
                       .srq = doca_dpa_dev_completion_element_get_srqn(element),
                       .bytes = doca_dpa_dev_completion_element_get_received_bytes(element),
                       .opcode = doca_dpa_dev_completion_element_get_swqe_opcode(element),
                       .syndrome = doca_dpa_dev_completion_element_get_error_syndrome(element)};
  return 0;
}

__dpa_rpc__ uint64_t ack(uint64_t completions, uint32_t count) {
  doca_dpa_dev_completion_ack(completions, count); /* @ack */
  return 0;
}

__dpa_rpc__ uint64_t arm(uint64_t completions) {
  doca_dpa_dev_completion_request_notification(completions);
  return 0;
}

__dpa_rpc__ uint64_t post_wait(uint64_t ops, uint64_t event, uint32_t value, int unequal) {
  if (unequal) {
    doca_dpa_dev_sync_event_post_wait_ne(ops, event, value);
  } else {
    doca_dpa_dev_sync_event_post_wait_gt(ops, event, value);
  }
  return 0;
}

/* A wait that is met as soon as it is posted frees its place in time for the next. */
__dpa_rpc__ uint64_t meet_waits(uint64_t ops, uint64_t event, uint64_t completions,
                                uint32_t count) {
  for (uint32_t value = 0; value < count; value++) {
    doca_dpa_dev_sync_event_post_wait_gt(ops, event, value);
    doca_dpa_dev_sync_event_update_add(event, 1);
  }
  doca_dpa_dev_completion_element_t element;
  for (uint32_t left = count; left != 0;)
    left -= doca_dpa_dev_get_completion(completions, &element);
  doca_dpa_dev_completion_ack(completions, count);
  return 0;
}

/* Takes one element, and does not arm. */
__dpa_global__ void take_one(uint64_t argument) {
  struct station* station = (struct station*)argument;
  doca_dpa_dev_completion_element_t element;
  station->count += doca_dpa_dev_get_completion(station->completions, &element);
  doca_dpa_dev_completion_ack(station->completions, 1);
  doca_dpa_dev_sync_event_update_add(station->event, 1);
  doca_dpa_dev_thread_reschedule();
}

__dpa_global__ void sum_channel(uint64_t argument) {
  struct station* station = (struct station*)argument;
  for (int id; (id = doca_dpa_dev_thread_get_completion_id_from_event_channel()) != -1;) {
    station->sum += id;
    doca_dpa_dev_sync_event_update_add(station->event, 1);
  }
  doca_dpa_dev_thread_reschedule();
}

/* Its first activation copies in two halves, of which only the second is flushed and reports. */
__dpa_global__ void copy_halves(uint64_t argument) {
  struct station* station = (struct station*)argument;
  const uint64_t half = station->length / 2;
  doca_dpa_dev_post_memcpy(station->queue, station->to_key, station->to, station->from_key,
                           station->from, half, QUIET);
  doca_dpa_dev_post_memcpy(station->queue, station->to_key, station->to + half, station->from_key,
                           station->from + half, half, station->limit);
  doca_dpa_dev_sync_event_update_add(station->event, 1);
  doca_dpa_dev_thread_finish();
}

__dpa_rpc__ uint64_t poll_as(uint64_t context, uint64_t completions) {
  doca_dpa_dev_completion_element_t element;
  if (context) doca_dpa_dev_device_set(context);
  return doca_dpa_dev_get_completion(completions, &element); /* @poll_as */
}
