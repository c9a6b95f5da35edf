// Sends and receives.
#include "tasks.h"

using namespace softdpa;
using doca::RdmaTask;

doca_error_t doca_rdma_cap_task_send_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_send_set_conf(doca_rdma* rdma,
                                          doca_rdma_task_send_completion_cb_t on_success,
                                          doca_rdma_task_send_completion_cb_t on_error,
                                          uint32_t num_tasks) {
  return guarded([&] { live(rdma).tasks.send.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_send_allocate_init(doca_rdma* rdma, doca_rdma_connection* connection,
                                               const doca_buf* src_buf, doca_data user_data,
                                               doca_rdma_task_send** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.send, user_data, task,
                              {.connection = connection, .local = src_buf});
  });
}

doca_task* doca_rdma_task_send_as_task(doca_rdma_task_send* task) {
  return as_task(task);
}

void doca_rdma_task_send_set_src_buf(doca_rdma_task_send* task, const doca_buf* src_buf) {
  set_task_field(task, &RdmaTask::local, src_buf);
}

const doca_buf* doca_rdma_task_send_get_src_buf(const doca_rdma_task_send* task) {
  return task_field(task, &RdmaTask::local);
}

void doca_rdma_task_send_set_rdma_connection(doca_rdma_task_send* task,
                                             doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_send_get_rdma_connection(
    const doca_rdma_task_send* task) {
  return task_field(task, &RdmaTask::connection);
}

doca_error_t doca_rdma_cap_task_send_imm_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_send_imm_set_conf(doca_rdma* rdma,
                                              doca_rdma_task_send_imm_completion_cb_t on_success,
                                              doca_rdma_task_send_imm_completion_cb_t on_error,
                                              uint32_t num_tasks) {
  return guarded([&] { live(rdma).tasks.send_imm.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_send_imm_allocate_init(doca_rdma* rdma,
                                                   doca_rdma_connection* connection,
                                                   const doca_buf* src_buf,
                                                   doca_be32_t immediate_data, doca_data user_data,
                                                   doca_rdma_task_send_imm** task) {
  return guarded([&] {
    return allocate_rdma_task(
        live(rdma).tasks.send_imm, user_data, task,
        {.connection = connection, .local = src_buf, .immediate = immediate_data});
  });
}

doca_task* doca_rdma_task_send_imm_as_task(doca_rdma_task_send_imm* task) {
  return as_task(task);
}

void doca_rdma_task_send_imm_set_src_buf(doca_rdma_task_send_imm* task, const doca_buf* src_buf) {
  set_task_field(task, &RdmaTask::local, src_buf);
}

const doca_buf* doca_rdma_task_send_imm_get_src_buf(const doca_rdma_task_send_imm* task) {
  return task_field(task, &RdmaTask::local);
}

void doca_rdma_task_send_imm_set_immediate_data(doca_rdma_task_send_imm* task,
                                                doca_be32_t immediate_data) {
  set_task_field(task, &RdmaTask::immediate, immediate_data);
}

doca_be32_t doca_rdma_task_send_imm_get_immediate_data(const doca_rdma_task_send_imm* task) {
  return task_field(task, &RdmaTask::immediate);
}

void doca_rdma_task_send_imm_set_rdma_connection(doca_rdma_task_send_imm* task,
                                                 doca_rdma_connection* connection) {
  set_task_field(task, &RdmaTask::connection, connection);
}

const doca_rdma_connection* doca_rdma_task_send_imm_get_rdma_connection(
    const doca_rdma_task_send_imm* task) {
  return task_field(task, &RdmaTask::connection);
}

doca_error_t doca_rdma_cap_task_receive_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_rdma_task_receive_set_conf(doca_rdma* rdma,
                                             doca_rdma_task_receive_completion_cb_t on_success,
                                             doca_rdma_task_receive_completion_cb_t on_error,
                                             uint32_t num_tasks) {
  return guarded([&] { live(rdma).tasks.receive.configure(on_success, on_error, num_tasks); });
}

doca_error_t doca_rdma_task_receive_allocate_init(doca_rdma* rdma, doca_buf* dst_buf,
                                                  doca_data user_data,
                                                  doca_rdma_task_receive** task) {
  return guarded([&] {
    return allocate_rdma_task(live(rdma).tasks.receive, user_data, task, {.local = dst_buf});
  });
}

doca_task* doca_rdma_task_receive_as_task(doca_rdma_task_receive* task) {
  return as_task(task);
}

void doca_rdma_task_receive_set_dst_buf(doca_rdma_task_receive* task, doca_buf* dst_buf) {
  set_task_field(task, &RdmaTask::local, dst_buf);
}

doca_buf* doca_rdma_task_receive_get_dst_buf(const doca_rdma_task_receive* task) {
  return const_cast<doca_buf*>(task_field(task, &RdmaTask::local));
}

uint32_t doca_rdma_task_receive_get_result_len(const doca_rdma_task_receive* task) {
  return task_field(task, &RdmaTask::length);
}

doca_rdma_opcode doca_rdma_task_receive_get_result_opcode(const doca_rdma_task_receive* task) {
  return task_field(task, &RdmaTask::received);
}

doca_be32_t doca_rdma_task_receive_get_result_immediate_data(const doca_rdma_task_receive* task) {
  return task_field(task, &RdmaTask::immediate);
}

const doca_rdma_connection* doca_rdma_task_receive_get_result_rdma_connection(
    const doca_rdma_task_receive* task) {
  return task_field(task, &RdmaTask::connection);
}
