#include <doca_dpa_dev.h>
#include <doca_dpa_dev_sync_event.h>
#include <stdio.h>

#include "shared.h"

typedef doca_dpa_dev_uintptr_t address;

__dpa_rpc__ uint64_t combine(int8_t a, struct mixed first, uint32_t b, struct mixed second) {
  return a + first.tag + first.values[8] + b + second.values[0] + second.last;
}

__dpa_rpc__ uint64_t count_calls(void) {
  static uint64_t calls = 40;
  return ++calls;
}

__dpa_rpc__ uint64_t load_word(address at) {
  return *(volatile uint64_t*)at;
}

__dpa_global__ void store_rank(address slots, uint64_t base) {
  ((uint64_t*)slots)[doca_dpa_dev_thread_rank()] =
      base + doca_dpa_dev_thread_rank() * doca_dpa_dev_num_threads();
}

__dpa_global__ void append_digit(address at, uint64_t digit) {
  *(uint64_t*)at = *(uint64_t*)at * 10 + digit;
}

/* Counts three ways, after a barrier that no rank passes unless all of them run. */
__dpa_global__ void contend(address at, uint32_t ranks, uint32_t times) {
  uint64_t *arrived = (uint64_t*)at, *added = arrived + 1, *swapped = arrived + 2,
           *lock = arrived + 3;
  volatile uint64_t* locked = arrived + 4;
  __atomic_fetch_add(arrived, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(arrived, __ATOMIC_ACQUIRE) < ranks) {
  }
  for (uint32_t i = 0; i < times; i++) {
    __atomic_fetch_add(added, 1, __ATOMIC_RELAXED);
    for (uint64_t old = 0; !__atomic_compare_exchange_n(swapped, &old, old + 1, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
    }
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {
    }
    *locked += 1;
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
  }
}

__dpa_global__ void spin_on_word(address at) {
  while (*(volatile uint64_t*)at == 0) {
  }
}

__dpa_global__ void poll_event(doca_dpa_dev_sync_event_t event) {
  for (uint64_t value = 0; value == 0; doca_dpa_dev_yield())
    doca_dpa_dev_sync_event_get(event, &value);
}

/* The ranks take turns, from the last to the first. */
__dpa_global__ void take_turns(doca_dpa_dev_sync_event_t turn, address at) {
  const uint64_t rank = doca_dpa_dev_thread_rank();
  doca_dpa_dev_sync_event_wait_gt(turn, doca_dpa_dev_num_threads() - 1 - rank, 0xff);
  *(uint64_t*)at = *(uint64_t*)at * 10 + rank;
  doca_dpa_dev_sync_event_update_add(turn, 1);
}

__dpa_rpc__ uint64_t set_event(doca_dpa_dev_t device, doca_dpa_dev_sync_event_t event,
                               uint64_t value) {
  if (device != 0) doca_dpa_dev_device_set(device);
  doca_dpa_dev_sync_event_update_set(event, value); /* @set_event */
  return 0;
}

__dpa_rpc__ uint64_t notify(doca_dpa_dev_notification_completion_t completion, uint32_t times) {
  while (times-- > 0) doca_dpa_dev_thread_notify(completion);
  return 0;
}

static struct mailbox* record_activation(uint64_t argument) {
  struct mailbox* box = (struct mailbox*)doca_dpa_dev_thread_get_local_storage();
  box->activations++;
  box->argument = argument;
  box->rank = doca_dpa_dev_thread_rank();
  box->ranks = doca_dpa_dev_num_threads();
  if (box->next != 0) doca_dpa_dev_thread_notify(box->next);
  doca_dpa_dev_sync_event_update_add(box->event, 1);
  return box;
}

__dpa_global__ void on_event(uint64_t argument) {
  record_activation(argument);
  doca_dpa_dev_thread_reschedule();
}

__dpa_global__ void retrigger_then_finish(uint64_t times) {
  if (record_activation(times)->activations < times) doca_dpa_dev_thread_retrigger();
  doca_dpa_dev_thread_finish();
}

/* Raises the shared word to the most threads that were ever in here together, in its upper half. */
__dpa_global__ void overlap(void) {
  uint32_t* inside = (uint32_t*)((struct mailbox*)doca_dpa_dev_thread_get_local_storage())->shared;
  __atomic_fetch_max(inside + 1, __atomic_add_fetch(inside, 1, __ATOMIC_SEQ_CST), __ATOMIC_SEQ_CST);
  for (volatile int i = 0; i < 100000; i++) {
  }
  __atomic_sub_fetch(inside, 1, __ATOMIC_SEQ_CST);
  on_event(0);
}

__dpa_global__ void signal_then_log(void) {
  record_activation(0);
  for (volatile int i = 0; i < 1000000; i++) {
  }
  DOCA_DPA_DEV_LOG_INFO("last words\n");
  doca_dpa_dev_thread_reschedule();
}

__dpa_global__ void signal_then_spin(void) {
  spin_on_word(record_activation(0)->shared);
}

__dpa_rpc__ uint64_t use_table(doca_dpa_dev_hash_table_t table, uint32_t keys) {
  for (uint32_t key = 0; key < keys; key++) doca_dpa_dev_hash_table_add(table, ~key, key);
  doca_dpa_dev_hash_table_add(table, ~1U, 1000);
  doca_dpa_dev_hash_table_remove(table, ~2U);
  doca_dpa_dev_hash_table_remove(table, 12345);
  uint64_t sum = 0;
  for (uint32_t key = 0; key <= keys; key++) {
    uint64_t value = 7;
    if (doca_dpa_dev_hash_table_find(table, ~key, &value)) sum += value;
  }
  return sum;
}

__dpa_rpc__ uint64_t log_all(void) {
  DOCA_DPA_DEV_LOG_ERR("error\n");
  DOCA_DPA_DEV_LOG_WARN("warning\n");
  DOCA_DPA_DEV_LOG_INFO("info\n");
  DOCA_DPA_DEV_LOG_DBG("debug\n");
  doca_dpa_dev_trace(1, 2, 3, 0xabc, ~0UL);
  doca_dpa_dev_trace_flush();
  return 0;
}

__dpa_rpc__ uint64_t log_formats(void) {
  const char unterminated[2] = {'o', 'k'};
  DOCA_DPA_DEV_LOG_INFO("%d %u %hhd %hx %ld %zu %#llx %c|%5s|%-5s|%.2s|%*d|%+05d|%p %% %.1f\n", -1,
                        -1, 0x1ff, 0x12345, -5L, sizeof(long), 1ULL << 40, 'z', "ab", "cd",
                        unterminated, -4, 7, 42, (void*)16, 2.5);
  const char* volatile odd = "%n%y%";
  return printf(odd, 0);
}
