// The two atomic operations.
#include "tasks.h"

using namespace softdpa;
using doca::RdmaTask;

doca_error_t doca_rdma_cap_task_atomic_cmp_swp_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_atomic_cmp_swp_set_conf(
    doca_rdma* rdma, doca_rdma_task_atomic_cmp_swp_completion_cb_t on_success,
    doca_rdma_task_atomic_cmp_swp_completion_cb_t on_error, uint32_t num_tasks) {
  return guarded(
      [&] { live(rdma).tasks.atomic_cmp_swp.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_atomic_cmp_swp_allocate_init(doca_rdma* rdma,
                                                         doca_rdma_connection* connection,
                                                         doca_buf* dst_buf, doca_buf* result_buf,
                                                         uint64_t cmp_data, uint64_t swap_data,
                                                         doca_data user_data,
                                                         doca_rdma_task_atomic_cmp_swp** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.atomic_cmp_swp, user_data, task,
                              {.connection = connection,
                               .local = result_buf,
                               .remote = dst_buf,
                               .operand = swap_data,
                               .compare = cmp_data});
  });
}

doca_task* doca_rdma_task_atomic_cmp_swp_as_task(doca_rdma_task_atomic_cmp_swp* task) {
  return as_task(task);
}

void doca_rdma_task_atomic_cmp_swp_set_dst_buf(doca_rdma_task_atomic_cmp_swp* task,
                                               doca_buf* dst_buf) {
  set_task_field(task, &RdmaTask::remote, dst_buf);
}

doca_buf* doca_rdma_task_atomic_cmp_swp_get_dst_buf(const doca_rdma_task_atomic_cmp_swp* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::remote));
}

void doca_rdma_task_atomic_cmp_swp_set_result_buf(doca_rdma_task_atomic_cmp_swp* task,
                                                  doca_buf* result_buf) {
  set_task_field(task, &RdmaTask::local, result_buf);
}

doca_buf* doca_rdma_task_atomic_cmp_swp_get_result_buf(const doca_rdma_task_atomic_cmp_swp* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::local));
}

void doca_rdma_task_atomic_cmp_swp_set_cmp_data(doca_rdma_task_atomic_cmp_swp* task,
                                                uint64_t cmp_data) {
  set_task_field(task, &RdmaTask::compare, cmp_data);
}

uint64_t doca_rdma_task_atomic_cmp_swp_get_cmp_data(const doca_rdma_task_atomic_cmp_swp* task) {
  return task_field(task, &RdmaTask::compare);
}

void doca_rdma_task_atomic_cmp_swp_set_swap_data(doca_rdma_task_atomic_cmp_swp* task,
                                                 uint64_t swap_data) {
  set_task_field(task, &RdmaTask::operand, swap_data);
}

uint64_t doca_rdma_task_atomic_cmp_swp_get_swap_data(const doca_rdma_task_atomic_cmp_swp* task) {
  return task_field(task, &RdmaTask::operand);
}

void doca_rdma_task_atomic_cmp_swp_set_rdma_connection(doca_rdma_task_atomic_cmp_swp* task,
                                                       doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_atomic_cmp_swp_get_rdma_connection(
    const doca_rdma_task_atomic_cmp_swp* task) {
  return task_field(task, &RdmaTask::connection);
}

doca_error_t doca_rdma_cap_task_atomic_fetch_add_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_atomic_fetch_add_set_conf(
    doca_rdma* rdma, doca_rdma_task_atomic_fetch_add_completion_cb_t on_success,
    doca_rdma_task_atomic_fetch_add_completion_cb_t on_error, uint32_t num_tasks) {
  return guarded(
      [&] { live(rdma).tasks.atomic_fetch_add.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_atomic_fetch_add_allocate_init(doca_rdma* rdma,
                                                           doca_rdma_connection* connection,
                                                           doca_buf* dst_buf, doca_buf* result_buf,
                                                           uint64_t add_data, doca_data user_data,
                                                           doca_rdma_task_atomic_fetch_add** task) {
  return guarded([&] {
    return allocate_rdma_task(
        live(rdma).tasks.atomic_fetch_add, user_data, task,
        {.connection = connection, .local = result_buf, .remote = dst_buf, .operand = add_data});
  });
}

doca_task* doca_rdma_task_atomic_fetch_add_as_task(doca_rdma_task_atomic_fetch_add* task) {
  return as_task(task);
}

void doca_rdma_task_atomic_fetch_add_set_dst_buf(doca_rdma_task_atomic_fetch_add* task,
                                                 doca_buf* dst_buf) {
  set_task_field(task, &RdmaTask::remote, dst_buf);
}

doca_buf* doca_rdma_task_atomic_fetch_add_get_dst_buf(const doca_rdma_task_atomic_fetch_add* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::remote));
}

void doca_rdma_task_atomic_fetch_add_set_result_buf(doca_rdma_task_atomic_fetch_add* task,
                                                    doca_buf* result_buf) {
  set_task_field(task, &RdmaTask::local, result_buf);
}

doca_buf* doca_rdma_task_atomic_fetch_add_get_result_buf(
    const doca_rdma_task_atomic_fetch_add* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::local));
}

void doca_rdma_task_atomic_fetch_add_set_add_data(doca_rdma_task_atomic_fetch_add* task,
                                                  uint64_t add_data) {
  set_task_field(task, &RdmaTask::operand, add_data);
}

uint64_t doca_rdma_task_atomic_fetch_add_get_add_data(const doca_rdma_task_atomic_fetch_add* task) {
  return task_field(task, &RdmaTask::operand);
}

void doca_rdma_task_atomic_fetch_add_set_rdma_connection(doca_rdma_task_atomic_fetch_add* task,
                                                         doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_atomic_fetch_add_get_rdma_connection(
    const doca_rdma_task_atomic_fetch_add* task) {
  return task_field(task, &RdmaTask::connection);
}
