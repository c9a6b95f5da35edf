#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>
#include <dpaintrin.h>

uint64_t total;
uint64_t seen;
volatile uint64_t gate;
static uint64_t arrived;

__attribute__((noinline)) uint64_t square(uint64_t n) {
  const uint64_t result = n * n;
  return result; /* @square */
}

__dpa_rpc__ uint64_t sum_squares(uint64_t count) {
  for (uint64_t i = 1; i <= count; i++) total += square(i); /* @sum */
  return total;
}

__dpa_rpc__ uint64_t get_total(void) {
  return total;
}

__dpa_rpc__ uint64_t time_square(void) {
  const uint64_t start = __dpa_thread_cycles();
  total = square(gate);
  return (__dpa_thread_cycles() - start) / 1800;
}

__dpa_rpc__ uint64_t peek(doca_dpa_dev_mmap_t mmap, uint64_t address,
                          doca_dpa_dev_sync_event_t event) {
  volatile uint64_t* word = (volatile uint64_t*)doca_dpa_dev_mmap_get_external_ptr(mmap, address);
  doca_dpa_dev_sync_event_get(event, &seen); /* @peek */
  return *word;
}

__dpa_global__ void spin(void) {
  if (__atomic_add_fetch(&arrived, 1, __ATOMIC_RELAXED) == doca_dpa_dev_num_threads())
    DOCA_DPA_DEV_LOG_INFO("spinning\n");
  while (gate == 0) {
  }
  __atomic_add_fetch(&total, gate, __ATOMIC_RELAXED); /* @through */
}

__dpa_global__ void on_event(uint64_t step) {
  total += step; /* @event */
  doca_dpa_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t wake(doca_dpa_dev_notification_completion_t thread) {
  doca_dpa_dev_thread_notify(thread);
  return 0;
}

__attribute__((noinline)) void put(uint64_t* block, uint64_t index) {
  block[index] = 1; /* @put */
}

__dpa_global__ void overflow(doca_dpa_dev_uintptr_t block) {
  const unsigned rank = doca_dpa_dev_thread_rank();
  const unsigned ranks = doca_dpa_dev_num_threads();
  ((uint64_t*)block)[rank] = 100 + rank;
  __atomic_add_fetch(&arrived, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < ranks) {
  }
  if (rank == 2) {
    put((uint64_t*)block, 4);
    gate = 1;
  }
  while (gate == 0) {
  }
}

__dpa_global__ void race(void) {
  for (int i = 0; i < 8; i++) total = total * 31 + square(doca_dpa_dev_thread_rank()); /* @race */
}
