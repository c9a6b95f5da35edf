/* The tests find lines by their @ marks. */
#include <doca_dpa_dev_sync_event.h>
#include <string.h>

#include "common/rdma_device.h"

static volatile uint64_t sink;

__attribute__((noinline)) static void leaf(uint64_t value) {
  sink = value; /* @leaf */
}

__attribute__((noinline)) static void on_odd(uint64_t value) {
  leaf(value); /* @odd */
  sink = 0;
}

static inline void inlined(uint64_t value) {
  sink = value * 3; /* @inlined */
}

__dpa_rpc__ uint64_t count(uint64_t turns) {
  for (volatile uint64_t turn = 0; turn < turns; turn++) {
    if (turn % 2 != 0) on_odd(turn);
    if (turn == 1000000) leaf(7); /* @both */
  }
  inlined(turns); /* @caller */
  if (turns == 999) {
    sink = strlen((const char*)turns); /* @never */
  }
  return turns;
}

__dpa_rpc__ uint64_t crash(uint64_t address) {
  sink = 1; /* @before */
  *(volatile char*)address = 1;
  return sink; /* @after */
}

/* Tells the host, and waits for its answer. */
__dpa_global__ void await(doca_dpa_dev_sync_event_t event) {
  doca_dpa_dev_sync_event_update_add(event, 1);
  doca_dpa_dev_sync_event_wait_gt(event, 9, UINT64_MAX);
}

__dpa_global__ void look(doca_dpa_dev_sync_event_t event, uint64_t times) {
  for (uint64_t value; times > 0; times--) doca_dpa_dev_sync_event_get(event, &value);
}

__dpa_global__ void tick(doca_dpa_dev_sync_event_t event) {
  doca_dpa_dev_sync_event_update_add(event, 1); /* @tick */
  doca_dpa_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t wake(doca_dpa_dev_notification_completion_t notification) {
  doca_dpa_dev_thread_notify(notification);
  return 0;
}

__dpa_rpc__ uint64_t expect(doca_dpa_dev_uintptr_t address) {
  post_receive(enter(address));
  return 0;
}

__dpa_rpc__ uint64_t transmit(doca_dpa_dev_uintptr_t address) {
  struct peer_state* state = enter(address);
  doca_dpa_dev_rdma_post_send(state->queue, 0, state->key, (uint64_t)&state->outgoing, 8,
                              DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH);
  return 0;
}

__dpa_global__ void on_completion(doca_dpa_dev_uintptr_t address) {
  struct peer_state* state = enter(address);
  doca_dpa_dev_completion_element_t element;
  if (doca_dpa_dev_get_completion(state->completion, &element))
    doca_dpa_dev_sync_event_update_add(state->done, 1);
  doca_dpa_dev_thread_finish();
}
