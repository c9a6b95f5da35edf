#include <doca_pe.h>

#include "runtime/task_calls.h"

using namespace softdpa;
using doca::live_task;

doca_error_t doca_pe_create(doca_pe** pe) {
  return guarded([&] {
    auto& created = required(pe);
    created = new doca::Engine;
  });
}

doca_error_t doca_pe_destroy(doca_pe* pe) {
  return guarded([&] {
    live(pe).users().require_none("the progress engine");
    delete &live(pe);
  });
}

doca_error_t doca_pe_connect_ctx(doca_pe* pe, doca_ctx* ctx) {
  return guarded([&] { live(ctx).connect(live(pe)); });
}

uint8_t doca_pe_progress(doca_pe* pe) {
  return guarded_value<uint8_t>(0, [&] { return live(pe).progress(); });
}

doca_error_t doca_pe_get_num_inflight_tasks(const doca_pe* pe, size_t* num_inflight_tasks) {
  return guarded([&] { required(num_inflight_tasks) = live(pe).tasks_in_flight(); });
}

doca_error_t doca_pe_get_notification_handle(const doca_pe* pe,
                                             doca_notification_handle_t* handle) {
  return guarded([&] { required(handle) = live(pe).descriptor(); });
}

doca_error_t doca_pe_request_notification(doca_pe* pe) {
  return guarded([&] {
    live(pe).request_notification();
    runtime::expect_host_to_sleep();
  });
}

doca_error_t doca_pe_clear_notification(doca_pe* pe, doca_notification_handle_t /*handle*/) {
  return guarded([&] { live(pe).clear_notification(); });
}

doca_error_t doca_pe_set_event_mode(doca_pe* pe, doca_pe_event_mode /*event_mode*/) {
  return guarded([&] { live(pe); });
}

doca_error_t doca_task_submit(doca_task* task) {
  return guarded([&] { return live_task(task).submit(DOCA_TASK_SUBMIT_FLAG_FLUSH); });
}

doca_error_t doca_task_submit_ex(doca_task* task, uint32_t flags) {
  return guarded([&] { return live_task(task).submit(flags); });
}

doca_error_t doca_task_try_submit(doca_task* task) {
  return guarded([&] {
    live_task(task).validate();
    return live_task(task).submit(DOCA_TASK_SUBMIT_FLAG_FLUSH);
  });
}

void doca_task_free(doca_task* task) {
  guarded([&] { live_task(task).free(); });
}

doca_error_t doca_task_get_status(const doca_task* task) {
  return guarded([&] { return live(task).status(); });
}

doca_ctx* doca_task_get_ctx(const doca_task* task) {
  return guarded_value<doca_ctx*>(nullptr, [&] { return &live(task).context(); });
}

void doca_task_set_user_data(doca_task* task, doca_data user_data) {
  guarded([&] { live_task(task).user_data = user_data; });
}

doca_data doca_task_get_user_data(const doca_task* task) {
  return guarded_value<doca_data>({}, [&] { return live(task).user_data; });
}
