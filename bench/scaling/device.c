#include <doca_dpa_dev.h>
#include <doca_dpa_dev_sync_event.h>

__dpa_global__ void answer(uint64_t event) {
  doca_dpa_dev_sync_event_update_add(event, 1);
  doca_dpa_dev_thread_reschedule();
}

__dpa_rpc__ uint64_t wake(doca_dpa_dev_uintptr_t list, uint64_t count) {
  const doca_dpa_dev_notification_completion_t* handles = (const void*)list;
  for (uint64_t i = 0; i < count; i++) doca_dpa_dev_thread_notify(handles[i]);
  return count;
}
