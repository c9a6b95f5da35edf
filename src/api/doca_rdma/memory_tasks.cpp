// Writes and reads.
#include "tasks.h"

using namespace softdpa;
using doca::RdmaTask;

doca_error_t doca_rdma_cap_task_write_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_write_set_conf(doca_rdma* rdma,
                                           doca_rdma_task_write_completion_cb_t on_success,
                                           doca_rdma_task_write_completion_cb_t on_error,
                                           uint32_t num_tasks) {
  return guarded([&] { live(rdma).tasks.write.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_write_allocate_init(doca_rdma* rdma, doca_rdma_connection* connection,
                                                const doca_buf* src_buf, doca_buf* dst_buf,
                                                doca_data user_data, doca_rdma_task_write** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.write, user_data, task,
                              {.connection = connection, .local = src_buf, .remote = dst_buf});
  });
}

doca_task* doca_rdma_task_write_as_task(doca_rdma_task_write* task) {
  return as_task(task);
}

void doca_rdma_task_write_set_src_buf(doca_rdma_task_write* task, const doca_buf* src_buf) {
  set_task_field(task, &RdmaTask::local, src_buf);
}

const doca_buf* doca_rdma_task_write_get_src_buf(const doca_rdma_task_write* task) {
  return task_field(task, &RdmaTask::local);
}

void doca_rdma_task_write_set_dst_buf(doca_rdma_task_write* task, doca_buf* dst_buf) {
  set_task_field(task, &RdmaTask::remote, dst_buf);
}

doca_buf* doca_rdma_task_write_get_dst_buf(const doca_rdma_task_write* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::remote));
}

void doca_rdma_task_write_set_rdma_connection(doca_rdma_task_write* task,
                                              doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_write_get_rdma_connection(
    const doca_rdma_task_write* task) {
  return task_field(task, &RdmaTask::connection);
}

doca_error_t doca_rdma_cap_task_write_imm_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_write_imm_set_conf(doca_rdma* rdma,
                                               doca_rdma_task_write_imm_completion_cb_t on_success,
                                               doca_rdma_task_write_imm_completion_cb_t on_error,
                                               uint32_t num_tasks) {
  return guarded([&] { live(rdma).tasks.write_imm.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_write_imm_allocate_init(doca_rdma* rdma,
                                                    doca_rdma_connection* connection,
                                                    const doca_buf* src_buf, doca_buf* dst_buf,
                                                    doca_be32_t immediate_data, doca_data user_data,
                                                    doca_rdma_task_write_imm** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.write_imm, user_data, task,
                              {.connection = connection,
                               .local = src_buf,
                               .remote = dst_buf,
                               .immediate = immediate_data});
  });
}

doca_task* doca_rdma_task_write_imm_as_task(doca_rdma_task_write_imm* task) {
  return as_task(task);
}

void doca_rdma_task_write_imm_set_src_buf(doca_rdma_task_write_imm* task, const doca_buf* src_buf) {
  set_task_field(task, &RdmaTask::local, src_buf);
}

const doca_buf* doca_rdma_task_write_imm_get_src_buf(const doca_rdma_task_write_imm* task) {
  return task_field(task, &RdmaTask::local);
}

void doca_rdma_task_write_imm_set_dst_buf(doca_rdma_task_write_imm* task, doca_buf* dst_buf) {
  set_task_field(task, &RdmaTask::remote, dst_buf);
}

doca_buf* doca_rdma_task_write_imm_get_dst_buf(const doca_rdma_task_write_imm* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::remote));
}

void doca_rdma_task_write_imm_set_immediate_data(doca_rdma_task_write_imm* task,
                                                 doca_be32_t immediate_data) {
  set_task_field(task, &RdmaTask::immediate, immediate_data);
}

doca_be32_t doca_rdma_task_write_imm_get_immediate_data(const doca_rdma_task_write_imm* task) {
  return task_field(task, &RdmaTask::immediate);
}

void doca_rdma_task_write_imm_set_rdma_connection(doca_rdma_task_write_imm* task,
                                                  doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_write_imm_get_rdma_connection(
    const doca_rdma_task_write_imm* task) {
  return task_field(task, &RdmaTask::connection);
}

doca_error_t doca_rdma_cap_task_read_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_read_set_conf(doca_rdma* rdma,
                                          doca_rdma_task_read_completion_cb_t on_success,
                                          doca_rdma_task_read_completion_cb_t on_error,
                                          uint32_t num_tasks) {
  return guarded([&] { live(rdma).tasks.read.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_read_allocate_init(doca_rdma* rdma, doca_rdma_connection* connection,
                                               const doca_buf* src_buf, doca_buf* dst_buf,
                                               doca_data user_data, doca_rdma_task_read** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.read, user_data, task,
                              {.connection = connection, .local = dst_buf, .remote = src_buf});
  });
}

doca_task* doca_rdma_task_read_as_task(doca_rdma_task_read* task) {
  return as_task(task);
}

void doca_rdma_task_read_set_src_buf(doca_rdma_task_read* task, const doca_buf* src_buf) {
  set_task_field(task, &RdmaTask::remote, src_buf);
}

const doca_buf* doca_rdma_task_read_get_src_buf(const doca_rdma_task_read* task) {
  return task_field(task, &RdmaTask::remote);
}

void doca_rdma_task_read_set_dst_buf(doca_rdma_task_read* task, doca_buf* dst_buf) {
  set_task_field(task, &RdmaTask::local, dst_buf);
}

doca_buf* doca_rdma_task_read_get_dst_buf(const doca_rdma_task_read* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::local));
}

void doca_rdma_task_read_set_rdma_connection(doca_rdma_task_read* task,
                                             doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_read_get_rdma_connection(
    const doca_rdma_task_read* task) {
  return task_field(task, &RdmaTask::connection);
}

uint32_t doca_rdma_task_read_get_result_len(const doca_rdma_task_read* task) {
  return task_field(task, &RdmaTask::length);
}
