#include <doca_dpa_dev_rdma.h>

#include "types.h"

__dpa_rpc__ uint64_t rdma_receive(uint64_t rdma, uint32_t key, uint64_t address, uint32_t length) {
  doca_dpa_dev_rdma_post_receive(rdma, key, address, length);
  return 0;
}

__dpa_rpc__ uint64_t rdma_receive_again(uint64_t rdma, uint32_t count) {
  doca_dpa_dev_rdma_receive_ack(rdma, count);
  return 0;
}

/* The immediate and the addend are 40 + the operation. */
__dpa_rpc__ uint64_t rdma_post(uint64_t rdma, uint32_t id, int operation, uint32_t key, uint64_t to,
                               uint64_t from, uint32_t length, uint32_t flags, uint32_t times) {
  while (times--) {
    if (operation == WRITE)
      doca_dpa_dev_rdma_post_write(rdma, id, key, to, key, from, length, flags);
    if (operation == WRITE_IMM)
      doca_dpa_dev_rdma_post_write_imm(rdma, id, key, to, key, from, length, 41, flags);
    if (operation == READ) doca_dpa_dev_rdma_post_read(rdma, id, key, to, key, from, length, flags);
    if (operation == SEND) doca_dpa_dev_rdma_post_send(rdma, id, key, from, length, flags);
    if (operation == SEND_IMM)
      doca_dpa_dev_rdma_post_send_imm(rdma, id, key, from, length, 44, flags);
    if (operation == FETCH_ADD)
      doca_dpa_dev_rdma_post_atomic_fetch_add(rdma, id, key, to, 45, flags);
  }
  return 0;
}

/* From element 0 to element 1 + the operation. */
__dpa_rpc__ uint64_t rdma_post_buffers(uint64_t rdma, uint64_t peer, int operation,
                                       uint64_t array) {
  const doca_dpa_dev_buf_t from = doca_dpa_dev_buf_array_get_buf(array, 0);
  const doca_dpa_dev_buf_t to = doca_dpa_dev_buf_array_get_buf(array, 1 + operation);
  if (operation == WRITE_IMM || operation == SEND || operation == SEND_IMM)
    doca_dpa_dev_rdma_post_buf_receive(peer, to);
  if (operation == WRITE) doca_dpa_dev_rdma_post_buf_write(rdma, 0, to, from, FLUSH);
  if (operation == WRITE_IMM) doca_dpa_dev_rdma_post_buf_write_imm(rdma, 0, to, from, 41, FLUSH);
  if (operation == READ) doca_dpa_dev_rdma_post_buf_read(rdma, 0, to, from, FLUSH);
  if (operation == SEND) doca_dpa_dev_rdma_post_buf_send(rdma, 0, from, FLUSH);
  if (operation == SEND_IMM) doca_dpa_dev_rdma_post_buf_send_imm(rdma, 0, from, 44, FLUSH);
  if (operation == FETCH_ADD) doca_dpa_dev_rdma_post_buf_atomic_fetch_add(rdma, 0, to, 45, FLUSH);
  return 0;
}

__dpa_rpc__ uint64_t rdma_signal(uint64_t rdma, uint64_t event, uint32_t value, int adds) {
  if (adds) {
    doca_dpa_dev_rdma_signal_add(rdma, 0, event, value);
  } else {
    doca_dpa_dev_rdma_signal_set(rdma, 0, event, value);
  }
  return 0;
}

/* Answers a number with the next one, and at once spoils the buffer that it sent from. */
static int answer(struct station* station) {
  const uint64_t number = *(uint64_t*)station->to;
  station->sum += number;
  doca_dpa_dev_rdma_post_receive(station->queue, station->to_key, station->to, 8);
  if (number < station->limit) {
    *(uint64_t*)station->from = number + 1;
    doca_dpa_dev_rdma_post_send(station->queue, 0, station->from_key, station->from, 8,
                                FLUSH | QUIET);
    *(volatile uint64_t*)station->from = ~0UL;
  }
  if (number + 1 < station->limit) return 1;
  doca_dpa_dev_sync_event_update_add(station->event, 1);
  return 0;
}

__dpa_global__ void volley_polling(uint64_t argument) {
  struct station* station = (struct station*)argument;
  for (doca_dpa_dev_completion_element_t element;;
       doca_dpa_dev_completion_ack(station->completions, 1)) {
    while (!doca_dpa_dev_get_completion(station->completions, &element)) {
    }
    if (!answer(station)) doca_dpa_dev_thread_finish();
  }
}

__dpa_global__ void volley_sleeping(uint64_t argument) {
  struct station* station = (struct station*)argument;
  doca_dpa_dev_completion_element_t element;
  if (!doca_dpa_dev_get_completion(station->completions, &element)) __builtin_trap();
  answer(station);
  doca_dpa_dev_completion_ack(station->completions, 1);
  doca_dpa_dev_completion_request_notification(station->completions);
  doca_dpa_dev_thread_reschedule();
}

__dpa_global__ void spin_on_heap(uint64_t address) {
  volatile uint64_t place = address;
  while (*(uint64_t*)place == 0) {
  }
}
