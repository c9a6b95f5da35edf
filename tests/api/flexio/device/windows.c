#include <libflexio-dev/flexio_dev.h>

#include "shared.h"

/* In the older dialect. */
static volatile uint64_t* open_window(struct host_window host) {
  struct flexio_dev_thread_ctx* dtctx;
  flexio_uintptr_t pointer = 0;
  flexio_dev_get_thread_ctx(&dtctx);
  flexio_dev_window_config(dtctx, (uint16_t)host.window, 0);
  flexio_dev_window_mkey_config(dtctx, host.key);
  flexio_dev_window_ptr_acquire(dtctx, host.address, &pointer);
  return (volatile uint64_t*)pointer;
}

__dpa_rpc__ uint64_t double_word(uint64_t host, uint64_t index, int writes_back) {
  volatile uint64_t* words = open_window(*(struct host_window*)host);
  words[index] *= 2; /* @double_word */
  if (writes_back) __dpa_thread_window_writeback();
  return 0;
}

/* In the newer dialect. Each entity keeps its own key, and a copy is seen through a pointer. */
__dpa_rpc__ uint64_t copy_between(uint64_t from, uint64_t to, uint32_t size) {
  const struct host_window* source = (struct host_window*)from;
  const struct host_window* target = (struct host_window*)to;
  uint64_t words[16];
  flexio_uintptr_t pointer = 0;
  flexio_dev_window_config(FLEXIO_DEV_WINDOW_ENTITY_0, (uint16_t)source->window, source->key);
  flexio_dev_window_config(FLEXIO_DEV_WINDOW_ENTITY_1, (uint16_t)target->window, target->key);
  flexio_dev_window_ptr_acquire(FLEXIO_DEV_WINDOW_ENTITY_1, target->address, &pointer);
  const uint64_t before = *(volatile uint64_t*)pointer;
  flexio_dev_window_copy_from_host(FLEXIO_DEV_WINDOW_ENTITY_0, words, source->address, size);
  flexio_dev_window_copy_to_host(FLEXIO_DEV_WINDOW_ENTITY_1, target->address, words, size);
  return *(volatile uint64_t*)pointer - before;
}

/* Says in word 8 that it has read word 0, waits for the device word `go`, and reads word 0 again.
 */
__dpa_rpc__ uint64_t watch_word(uint64_t host, uint64_t go, int invalidates) {
  volatile uint64_t* words = open_window(*(struct host_window*)host);
  uint64_t seen = words[0];
  words[8] = 1;
  __dpa_thread_window_writeback();
  while (*(volatile uint64_t*)go == 0) {
  }
  for (int i = 0; i < 1000; i++) {
    if (invalidates) __dpa_thread_window_read_inv();
    seen = words[0]; /* @watch_word */
  }
  return seen;
}
