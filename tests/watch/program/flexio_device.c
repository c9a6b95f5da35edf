#include <libflexio-dev/flexio_dev.h>

static uint64_t handled;

__dpa_global__ void handle(uint64_t unused) {
  (void)unused;
  __atomic_store_n(&handled, 1, __ATOMIC_SEQ_CST);
  flexio_dev_thread_finish();
}

__dpa_rpc__ uint64_t activate(uint64_t handler) {
  flexio_dev_event_handler_activate(handler);
  return 0;
}

__dpa_rpc__ uint64_t has_handled(uint64_t unused) {
  (void)unused;
  return __atomic_load_n(&handled, __ATOMIC_SEQ_CST);
}
