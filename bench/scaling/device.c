#include <doca_dpa_dev.h>
#include <doca_dpa_dev_sync_event.h>

__dpa_global__ void answer(uint64_t event) {
  doca_dpa_dev_sync_event_update_add(event, 1);
  doca_dpa_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t wake(uint64_t handle) {
  doca_dpa_dev_thread_notify(handle);
  return 0;
}
