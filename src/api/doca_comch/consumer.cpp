#include <doca_comch_consumer.h>

#include "doca/comch/consumer.h"
#include "runtime/task_calls.h"

using namespace softdpa;
using doca::ReceiveTask;

doca_error_t doca_comch_consumer_cap_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_comch_consumer_cap_get_max_consumers(const doca_devinfo* devinfo,
                                                       uint32_t* max_consumers) {
  return tell_limit(devinfo, max_consumers, doca::max_comch_ends);
}

doca_error_t doca_comch_consumer_cap_get_max_num_tasks(const doca_devinfo* devinfo,
                                                       uint32_t* max_num_tasks) {
  return tell_limit(devinfo, max_num_tasks, doca::max_data_path_tasks);
}

doca_error_t doca_comch_consumer_cap_get_max_buf_size(const doca_devinfo* devinfo,
                                                      uint32_t* max_buf_size) {
  return tell_limit(devinfo, max_buf_size, doca::max_data_path_size);
}

doca_error_t doca_comch_consumer_cap_get_max_buf_list_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_buf_list_len) {
  return tell_limit(devinfo, max_buf_list_len, doca::max_data_path_list);
}

doca_error_t doca_comch_consumer_cap_get_max_imm_data_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_imm_data_len) {
  return tell_limit(devinfo, max_imm_data_len, doca::max_immediate_size);
}

doca_error_t doca_comch_consumer_create(doca_comch_connection* comch_connection,
                                        doca_mmap* buf_mmap, doca_comch_consumer** consumer) {
  return guarded([&] {
    live(buf_mmap).require_started();
    auto& created = required(consumer);
    created = new doca::ConnectedConsumer(live(comch_connection));
  });
}

doca_ctx* doca_comch_consumer_as_ctx(doca_comch_consumer* consumer) {
  return as_context(consumer);
}

doca_error_t doca_comch_consumer_get_id(const doca_comch_consumer* consumer, uint32_t* id) {
  return guarded([&] { required(id) = live(consumer).id(); });
}

doca_error_t doca_comch_consumer_destroy(doca_comch_consumer* consumer) {
  return guarded([&] { live(consumer).destroy(); });
}

doca_error_t doca_comch_consumer_set_imm_data_len(doca_comch_consumer* consumer,
                                                  uint32_t imm_data_len) {
  return guarded([&] { live(consumer).set_immediate_limit(imm_data_len); });
}

doca_error_t doca_comch_consumer_get_imm_data_len(const doca_comch_consumer* consumer,
                                                  uint32_t* imm_data_len) {
  return guarded([&] { required(imm_data_len) = live(consumer).immediate_limit(); });
}

doca_error_t doca_comch_consumer_task_post_recv_set_conf(
    doca_comch_consumer* consumer,
    doca_comch_consumer_task_post_recv_completion_cb_t task_completion_cb,
    doca_comch_consumer_task_post_recv_completion_cb_t task_error_cb,
    uint32_t num_post_recv_tasks) {
  return guarded([&] {
    live(consumer).tasks.configure(task_completion_cb, task_error_cb, num_post_recv_tasks,
                                   doca::max_data_path_tasks);
  });
}

doca_error_t doca_comch_consumer_task_post_recv_alloc_init(
    doca_comch_consumer* consumer, doca_buf* buf, doca_comch_consumer_task_post_recv** task) {
  return guarded([&] {
    return allocate_task(live(consumer).tasks, {}, task,
                         [&](ReceiveTask& fresh) { fresh.buffer = buf; });
  });
}

doca_task* doca_comch_consumer_task_post_recv_as_task(doca_comch_consumer_task_post_recv* task) {
  return as_task(task);
}

void doca_comch_consumer_task_post_recv_set_buf(doca_comch_consumer_task_post_recv* task,
                                                doca_buf* buf) {
  set_task_field(task, &ReceiveTask::buffer, buf);
}

doca_buf* doca_comch_consumer_task_post_recv_get_buf(
    const doca_comch_consumer_task_post_recv* task) {
  return task_field(task, &ReceiveTask::buffer);
}

uint32_t doca_comch_consumer_task_post_recv_get_producer_id(
    const doca_comch_consumer_task_post_recv* task) {
  return task_field(task, &ReceiveTask::envelope).producer_id;
}

const uint8_t* doca_comch_consumer_task_post_recv_get_imm_data(
    const doca_comch_consumer_task_post_recv* task) {
  return guarded_value<const uint8_t*>(
      nullptr, [&] { return doca::live_or_freed_task(task).envelope.immediate.data(); });
}

uint32_t doca_comch_consumer_task_post_recv_get_imm_data_len(
    const doca_comch_consumer_task_post_recv* task) {
  return task_field(task, &ReceiveTask::envelope).immediate_size;
}
