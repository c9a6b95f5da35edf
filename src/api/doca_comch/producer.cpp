#include <doca_comch_producer.h>

#include "doca/comch/producer.h"
#include "runtime/task_calls.h"

using namespace softdpa;
using doca::ProduceTask;

doca_error_t doca_comch_producer_cap_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_comch_producer_cap_get_max_producers(const doca_devinfo* devinfo,
                                                       uint32_t* max_producers) {
  return tell_limit(devinfo, max_producers, doca::max_comch_ends);
}

doca_error_t doca_comch_producer_cap_get_max_num_tasks(const doca_devinfo* devinfo,
                                                       uint32_t* max_num_tasks) {
  return tell_limit(devinfo, max_num_tasks, doca::max_data_path_tasks);
}

doca_error_t doca_comch_producer_cap_get_max_buf_size(const doca_devinfo* devinfo,
                                                      uint32_t* max_buf_size) {
  return tell_limit(devinfo, max_buf_size, doca::max_data_path_size);
}

doca_error_t doca_comch_producer_cap_get_max_buf_list_len(const doca_devinfo* devinfo,
                                                          uint32_t* max_buf_list_len) {
  return tell_limit(devinfo, max_buf_list_len, doca::max_data_path_list);
}

doca_error_t doca_comch_producer_create(doca_comch_connection* comch_connection,
                                        doca_comch_producer** producer) {
  return guarded([&] {
    auto& created = required(producer);
    created = new doca::ConnectedProducer(live(comch_connection));
  });
}

doca_ctx* doca_comch_producer_as_ctx(doca_comch_producer* producer) {
  return as_context(producer);
}

doca_error_t doca_comch_producer_get_id(const doca_comch_producer* producer, uint32_t* id) {
  return guarded([&] { required(id) = live(producer).id(); });
}

doca_error_t doca_comch_producer_destroy(doca_comch_producer* producer) {
  return guarded([&] { live(producer).destroy(); });
}

doca_error_t doca_comch_producer_task_send_set_conf(
    doca_comch_producer* producer, doca_comch_producer_task_send_completion_cb_t task_completion_cb,
    doca_comch_producer_task_send_completion_cb_t task_error_cb, uint32_t num_send_tasks) {
  return guarded([&] {
    live(producer).tasks.configure(task_completion_cb, task_error_cb, num_send_tasks,
                                   doca::max_data_path_tasks);
  });
}

doca_error_t doca_comch_producer_task_send_alloc_init(doca_comch_producer* producer,
                                                      const doca_buf* buf, uint8_t* imm_data,
                                                      uint32_t imm_data_len, uint32_t consumer_id,
                                                      doca_comch_producer_task_send** task) {
  return guarded([&] {
    return allocate_task(live(producer).tasks, {}, task, [&](ProduceTask& fresh) {
      fresh.buffer = buf;
      fresh.immediate = imm_data;
      fresh.immediate_size = imm_data_len;
      fresh.consumer_id = consumer_id;
    });
  });
}

doca_task* doca_comch_producer_task_send_as_task(doca_comch_producer_task_send* task) {
  return as_task(task);
}

void doca_comch_producer_task_send_set_buf(doca_comch_producer_task_send* task,
                                           const doca_buf* buf) {
  set_task_field(task, &ProduceTask::buffer, buf);
}

const doca_buf* doca_comch_producer_task_send_get_buf(const doca_comch_producer_task_send* task) {
  return task_field(task, &ProduceTask::buffer);
}

void doca_comch_producer_task_send_set_consumer_id(doca_comch_producer_task_send* task,
                                                   uint32_t consumer_id) {
  set_task_field(task, &ProduceTask::consumer_id, consumer_id);
}

uint32_t doca_comch_producer_task_send_get_consumer_id(const doca_comch_producer_task_send* task) {
  return task_field(task, &ProduceTask::consumer_id);
}

void doca_comch_producer_task_send_set_imm_data(doca_comch_producer_task_send* task,
                                                uint8_t* imm_data, uint32_t imm_data_len) {
  set_task_field(task, &ProduceTask::immediate, imm_data);
  set_task_field(task, &ProduceTask::immediate_size, imm_data_len);
}

uint8_t* doca_comch_producer_task_send_get_imm_data(const doca_comch_producer_task_send* task) {
  return task_field(task, &ProduceTask::immediate);
}

uint32_t doca_comch_producer_task_send_get_imm_data_len(const doca_comch_producer_task_send* task) {
  return task_field(task, &ProduceTask::immediate_size);
}
