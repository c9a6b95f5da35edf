#include <libflexio-dev/flexio_dev.h>

__dpa_global__ void handle(uint64_t unused) {
  (void)unused;
  flexio_dev_thread_finish();
}

__dpa_rpc__ uint64_t activate(uint64_t handler) {
  flexio_dev_event_handler_activate(handler);
  return 0;
}
