#include <doca_sync_event.h>

#include "doca/sync_event.h"
#include "runtime/task_calls.h"

using namespace softdpa;
using doca::EventTask;

doca_ctx* doca_sync_event_as_ctx(doca_sync_event* event) {
  return as_context(event);
}

doca_error_t doca_sync_event_task_get_set_conf(
    doca_sync_event* event, doca_sync_event_task_get_completion_cb_t completion_cb,
    doca_sync_event_task_get_completion_cb_t error_cb, uint32_t num_tasks) {
  return guarded([&] { live(event).get_tasks.configure(completion_cb, error_cb, num_tasks); });
}

doca_error_t doca_sync_event_task_get_alloc_init(doca_sync_event* event, uint64_t* ret_val_ptr,
                                                 doca_data user_data,
                                                 doca_sync_event_task_get** task) {
  return guarded([&] {
    return allocate_task(live(event).get_tasks, user_data, task,
                         [&](EventTask& fresh) { fresh.result = ret_val_ptr; });
  });
}

doca_task* doca_sync_event_task_get_as_doca_task(doca_sync_event_task_get* task) {
  return as_task(task);
}

void doca_sync_event_task_get_set_ret_val_ptr(doca_sync_event_task_get* task,
                                              uint64_t* ret_val_ptr) {
  set_task_field(task, &EventTask::result, ret_val_ptr);
}

uint64_t* doca_sync_event_task_get_get_ret_val_ptr(const doca_sync_event_task_get* task) {
  return task_field(task, &EventTask::result);
}

doca_error_t doca_sync_event_task_notify_set_set_conf(
    doca_sync_event* event, doca_sync_event_task_notify_set_completion_cb_t completion_cb,
    doca_sync_event_task_notify_set_completion_cb_t error_cb, uint32_t num_tasks) {
  return guarded(
      [&] { live(event).notify_set_tasks.configure(completion_cb, error_cb, num_tasks); });
}

doca_error_t doca_sync_event_task_notify_set_alloc_init(doca_sync_event* event, uint64_t set_val,
                                                        doca_data user_data,
                                                        doca_sync_event_task_notify_set** task) {
  return guarded([&] {
    return allocate_task(live(event).notify_set_tasks, user_data, task,
                         [&](EventTask& fresh) { fresh.operand = set_val; });
  });
}

doca_task* doca_sync_event_task_notify_set_as_doca_task(doca_sync_event_task_notify_set* task) {
  return as_task(task);
}

void doca_sync_event_task_notify_set_set_set_val(doca_sync_event_task_notify_set* task,
                                                 uint64_t set_val) {
  set_task_field(task, &EventTask::operand, set_val);
}

uint64_t doca_sync_event_task_notify_set_get_set_val(const doca_sync_event_task_notify_set* task) {
  return task_field(task, &EventTask::operand);
}

doca_error_t doca_sync_event_task_notify_add_set_conf(
    doca_sync_event* event, doca_sync_event_task_notify_add_completion_cb_t completion_cb,
    doca_sync_event_task_notify_add_completion_cb_t error_cb, uint32_t num_tasks) {
  return guarded(
      [&] { live(event).notify_add_tasks.configure(completion_cb, error_cb, num_tasks); });
}

doca_error_t doca_sync_event_task_notify_add_alloc_init(doca_sync_event* event, uint64_t inc_val,
                                                        uint64_t* fetched_val_ptr,
                                                        doca_data user_data,
                                                        doca_sync_event_task_notify_add** task) {
  return guarded([&] {
    return allocate_task(live(event).notify_add_tasks, user_data, task, [&](EventTask& fresh) {
      fresh.operand = inc_val;
      fresh.result = fetched_val_ptr;
    });
  });
}

doca_task* doca_sync_event_task_notify_add_as_doca_task(doca_sync_event_task_notify_add* task) {
  return as_task(task);
}

void doca_sync_event_task_notify_add_set_inc_val(doca_sync_event_task_notify_add* task,
                                                 uint64_t inc_val) {
  set_task_field(task, &EventTask::operand, inc_val);
}

uint64_t doca_sync_event_task_notify_add_get_inc_val(const doca_sync_event_task_notify_add* task) {
  return task_field(task, &EventTask::operand);
}

void doca_sync_event_task_notify_add_set_fetched_val_ptr(doca_sync_event_task_notify_add* task,
                                                         uint64_t* fetched_val_ptr) {
  set_task_field(task, &EventTask::result, fetched_val_ptr);
}

uint64_t* doca_sync_event_task_notify_add_get_fetched_val_ptr(
    const doca_sync_event_task_notify_add* task) {
  return task_field(task, &EventTask::result);
}

doca_error_t doca_sync_event_task_wait_eq_set_conf(
    doca_sync_event* event, doca_sync_event_task_wait_eq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_eq_completion_cb_t error_cb, uint32_t num_tasks) {
  return guarded([&] { live(event).wait_eq_tasks.configure(completion_cb, error_cb, num_tasks); });
}

doca_error_t doca_sync_event_task_wait_eq_alloc_init(doca_sync_event* event, uint64_t wait_val,
                                                     uint64_t mask, doca_data user_data,
                                                     doca_sync_event_task_wait_eq** task) {
  return guarded([&] {
    return allocate_task(live(event).wait_eq_tasks, user_data, task, [&](EventTask& fresh) {
      fresh.operand = wait_val;
      fresh.mask = mask;
    });
  });
}

doca_task* doca_sync_event_task_wait_eq_as_doca_task(doca_sync_event_task_wait_eq* task) {
  return as_task(task);
}

void doca_sync_event_task_wait_eq_set_wait_val(doca_sync_event_task_wait_eq* task,
                                               uint64_t wait_val) {
  set_task_field(task, &EventTask::operand, wait_val);
}

uint64_t doca_sync_event_task_wait_eq_get_wait_val(const doca_sync_event_task_wait_eq* task) {
  return task_field(task, &EventTask::operand);
}

void doca_sync_event_task_wait_eq_set_mask(doca_sync_event_task_wait_eq* task, uint64_t mask) {
  set_task_field(task, &EventTask::mask, mask);
}

uint64_t doca_sync_event_task_wait_eq_get_mask(const doca_sync_event_task_wait_eq* task) {
  return task_field(task, &EventTask::mask);
}

doca_error_t doca_sync_event_task_wait_neq_set_conf(
    doca_sync_event* event, doca_sync_event_task_wait_neq_completion_cb_t completion_cb,
    doca_sync_event_task_wait_neq_completion_cb_t error_cb, uint32_t num_tasks) {
  return guarded([&] { live(event).wait_neq_tasks.configure(completion_cb, error_cb, num_tasks); });
}

doca_error_t doca_sync_event_task_wait_neq_alloc_init(doca_sync_event* event, uint64_t wait_val,
                                                      uint64_t mask, doca_data user_data,
                                                      doca_sync_event_task_wait_neq** task) {
  return guarded([&] {
    return allocate_task(live(event).wait_neq_tasks, user_data, task, [&](EventTask& fresh) {
      fresh.operand = wait_val;
      fresh.mask = mask;
    });
  });
}

doca_task* doca_sync_event_task_wait_neq_as_doca_task(doca_sync_event_task_wait_neq* task) {
  return as_task(task);
}

void doca_sync_event_task_wait_neq_set_wait_val(doca_sync_event_task_wait_neq* task,
                                                uint64_t wait_val) {
  set_task_field(task, &EventTask::operand, wait_val);
}

uint64_t doca_sync_event_task_wait_neq_get_wait_val(const doca_sync_event_task_wait_neq* task) {
  return task_field(task, &EventTask::operand);
}

void doca_sync_event_task_wait_neq_set_mask(doca_sync_event_task_wait_neq* task, uint64_t mask) {
  set_task_field(task, &EventTask::mask, mask);
}

uint64_t doca_sync_event_task_wait_neq_get_mask(const doca_sync_event_task_wait_neq* task) {
  return task_field(task, &EventTask::mask);
}
