#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>

#define WINDOW(type, key, address) \
  ((volatile type*)doca_dpa_dev_mmap_get_external_ptr(key, address))

__dpa_rpc__ uint64_t increment_bytes(uint32_t key, uint64_t address, uint32_t count,
                                     int write_back) {
  volatile int8_t* bytes = WINDOW(int8_t, key, address);
  int64_t sum = 0;
  for (uint32_t i = 0; i < count; i++) sum += bytes[i]++; /* @increment */
  if (write_back) __dpa_thread_window_writeback();
  return sum;
}

__dpa_rpc__ uint64_t swap_word(uint32_t key, uint64_t address, uint64_t value) {
  volatile uint64_t* word = WINDOW(uint64_t, key, address);
  const uint64_t old = *word;
  *word = value;
  __dpa_thread_system_fence();
  return old;
}

/* The host changes the word between the event's 1 and 2. */
__dpa_global__ void read_around_change(uint32_t key, uint64_t address, uint64_t event,
                                       uint64_t results) {
  volatile uint64_t* word = WINDOW(uint64_t, key, address);
  uint64_t* seen = (uint64_t*)results;
  seen[0] = word[0];
  word[1] = 77;
  doca_dpa_dev_sync_event_update_set(event, 1);
  doca_dpa_dev_sync_event_wait_gt(event, 1, ~0UL);
  seen[1] = word[0];
  __dpa_thread_window_writeback();
  __dpa_thread_window_read_inv();
  seen[2] = word[0];
}

__dpa_global__ void await_window(uint32_t key, uint64_t address, uint64_t event, int invalidate) {
  volatile uint64_t* word = WINDOW(uint64_t, key, address);
  uint64_t value = *word;
  doca_dpa_dev_sync_event_update_set(event, 1);
  doca_dpa_dev_sync_event_wait_gt(event, 1, ~0UL);
  for (int tries = 0; value == 0 && tries < 2000; tries++) {
    if (invalidate) __dpa_thread_window_read_inv();
    value = *word; /* @await */
  }
}

__dpa_global__ void spin_on_window(uint32_t key, uint64_t address) {
  volatile uint64_t* word = WINDOW(uint64_t, key, address);
  while (*word == 0) __dpa_thread_window_read_inv();
}

__dpa_global__ void open_and_spin(uint32_t key, uint64_t address, uint64_t event) {
  volatile uint64_t* word = WINDOW(uint64_t, key, address);
  doca_dpa_dev_sync_event_update_set(event, 1);
  while (*word == 0) __dpa_thread_window_read_inv(); /* @opened */
}

__dpa_rpc__ uint64_t read_buffer(uint64_t array, uint32_t index) {
  const doca_dpa_dev_buf_t buffer = doca_dpa_dev_buf_array_get_buf(array, index);
  return doca_dpa_dev_buf_get_len(buffer) + *(uint64_t*)doca_dpa_dev_buf_get_external_ptr(buffer);
}
