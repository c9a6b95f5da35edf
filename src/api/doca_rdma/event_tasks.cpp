// Tasks on a peer's sync event.
#include "tasks.h"

using namespace softdpa;
using doca::RdmaTask;

doca_error_t doca_rdma_cap_task_remote_net_sync_event_get_is_supported(
    const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_remote_net_sync_event_get_set_conf(
    doca_rdma* rdma, doca_rdma_task_remote_net_sync_event_get_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_get_completion_cb_t on_error, uint32_t num_tasks) {
  return guarded([&] { live(rdma).tasks.event_get.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_remote_net_sync_event_get_allocate_init(
    doca_rdma* rdma, doca_rdma_connection* connection, const doca_sync_event_remote_net* event,
    doca_buf* dst_buf, doca_data user_data, doca_rdma_task_remote_net_sync_event_get** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.event_get, user_data, task,
                              {.connection = connection, .local = dst_buf, .event = event});
  });
}

doca_task* doca_rdma_task_remote_net_sync_event_get_as_task(
    doca_rdma_task_remote_net_sync_event_get* task) {
  return as_task(task);
}

void doca_rdma_task_remote_net_sync_event_get_set_sync_event(
    doca_rdma_task_remote_net_sync_event_get* task, const doca_sync_event_remote_net* event) {
  set_task_field(task, &RdmaTask::event, event);
}

const doca_sync_event_remote_net* doca_rdma_task_remote_net_sync_event_get_get_sync_event(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return task_field(task, &RdmaTask::event);
}

void doca_rdma_task_remote_net_sync_event_get_set_dst_buf(
    doca_rdma_task_remote_net_sync_event_get* task, doca_buf* dst_buf) {
  set_task_field(task, &RdmaTask::local, dst_buf);
}

doca_buf* doca_rdma_task_remote_net_sync_event_get_get_dst_buf(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::local));
}

void doca_rdma_task_remote_net_sync_event_get_set_rdma_connection(
    doca_rdma_task_remote_net_sync_event_get* task, doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_remote_net_sync_event_get_get_rdma_connection(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return task_field(task, &RdmaTask::connection);
}

uint32_t doca_rdma_task_remote_net_sync_event_get_get_result_len(
    const doca_rdma_task_remote_net_sync_event_get* task) {
  return task_field(task, &RdmaTask::length);
}

doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported(
    const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_set_conf(
    doca_rdma* rdma, doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_notify_set_completion_cb_t on_error, uint32_t num_tasks) {
  return guarded(
      [&] { live(rdma).tasks.event_notify_set.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_set_allocate_init(
    doca_rdma* rdma, doca_rdma_connection* connection, doca_sync_event_remote_net* event,
    const doca_buf* src_buf, doca_data user_data,
    doca_rdma_task_remote_net_sync_event_notify_set** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.event_notify_set, user_data, task,
                              {.connection = connection, .local = src_buf, .event = event});
  });
}

doca_task* doca_rdma_task_remote_net_sync_event_notify_set_as_task(
    doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return as_task(task);
}

void doca_rdma_task_remote_net_sync_event_notify_set_set_sync_event(
    doca_rdma_task_remote_net_sync_event_notify_set* task, doca_sync_event_remote_net* event) {
  set_task_field(task, &RdmaTask::event, event);
}

doca_sync_event_remote_net* doca_rdma_task_remote_net_sync_event_notify_set_get_sync_event(
    const doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return const_cast<doca_sync_event_remote_net*>(task_field(task, &RdmaTask::event));
}

void doca_rdma_task_remote_net_sync_event_notify_set_set_src_buf(
    doca_rdma_task_remote_net_sync_event_notify_set* task, const doca_buf* src_buf) {
  set_task_field(task, &RdmaTask::local, src_buf);
}

const doca_buf* doca_rdma_task_remote_net_sync_event_notify_set_get_src_buf(
    const doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return task_field(task, &RdmaTask::local);
}

void doca_rdma_task_remote_net_sync_event_notify_set_set_rdma_connection(
    doca_rdma_task_remote_net_sync_event_notify_set* task, doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_remote_net_sync_event_notify_set_get_rdma_connection(
    const doca_rdma_task_remote_net_sync_event_notify_set* task) {
  return task_field(task, &RdmaTask::connection);
}

doca_error_t doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported(
    const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_set_conf(
    doca_rdma* rdma, doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t on_success,
    doca_rdma_task_remote_net_sync_event_notify_add_completion_cb_t on_error, uint32_t num_tasks) {
  return guarded(
      [&] { live(rdma).tasks.event_notify_add.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_remote_net_sync_event_notify_add_allocate_init(
    doca_rdma* rdma, doca_rdma_connection* connection, doca_sync_event_remote_net* event,
    doca_buf* result_buf, uint64_t add_data, doca_data user_data,
    doca_rdma_task_remote_net_sync_event_notify_add** task) {
  return guarded([&] {
    return allocate_rdma_task(
        live(rdma).tasks.event_notify_add, user_data, task,
        {.connection = connection, .local = result_buf, .event = event, .operand = add_data});
  });
}

doca_task* doca_rdma_task_remote_net_sync_event_notify_add_as_task(
    doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return as_task(task);
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_sync_event(
    doca_rdma_task_remote_net_sync_event_notify_add* task, doca_sync_event_remote_net* event) {
  set_task_field(task, &RdmaTask::event, event);
}

doca_sync_event_remote_net* doca_rdma_task_remote_net_sync_event_notify_add_get_sync_event(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return const_cast<doca_sync_event_remote_net*>(task_field(task, &RdmaTask::event));
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_result_buf(
    doca_rdma_task_remote_net_sync_event_notify_add* task, doca_buf* result_buf) {
  set_task_field(task, &RdmaTask::local, result_buf);
}

doca_buf* doca_rdma_task_remote_net_sync_event_notify_add_get_result_buf(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::local));
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_add_data(
    doca_rdma_task_remote_net_sync_event_notify_add* task, uint64_t add_data) {
  set_task_field(task, &RdmaTask::operand, add_data);
}

uint64_t doca_rdma_task_remote_net_sync_event_notify_add_get_add_data(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return task_field(task, &RdmaTask::operand);
}

void doca_rdma_task_remote_net_sync_event_notify_add_set_rdma_connection(
    doca_rdma_task_remote_net_sync_event_notify_add* task, doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_remote_net_sync_event_notify_add_get_rdma_connection(
    const doca_rdma_task_remote_net_sync_event_notify_add* task) {
  return task_field(task, &RdmaTask::connection);
}
