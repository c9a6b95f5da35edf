#include <doca_dma.h>

#include "doca/dma/dma.h"
#include "runtime/hub.h"
#include "runtime/task_calls.h"

using namespace softdpa;
using doca::CopyTask;
using doca::Dma;

doca_error_t doca_dma_create(doca_dev* dev, doca_dma** dma) {
  return guarded([&] {
    auto& created = required(dma);
    created = new Dma(runtime::hub(), live(dev));
  });
}

doca_ctx* doca_dma_as_ctx(doca_dma* dma) {
  return as_context(dma);
}

doca_error_t doca_dma_destroy(doca_dma* dma) {
  return guarded([&] { live(dma).destroy(); });
}

doca_error_t doca_dma_set_ordered_completions(doca_dma* dma, uint8_t /*ordered_completions*/) {
  return guarded([&] { live(dma).require_idle(); });
}

doca_error_t doca_dma_task_memcpy_set_conf(doca_dma* dma,
                                           doca_dma_task_memcpy_completion_cb_t task_completion_cb,
                                           doca_dma_task_memcpy_completion_cb_t task_error_cb,
                                           uint32_t num_memcpy_tasks) {
  return guarded([&] {
    live(dma).tasks.configure(task_completion_cb, task_error_cb, num_memcpy_tasks, Dma::max_tasks);
  });
}

doca_error_t doca_dma_task_memcpy_alloc_init(doca_dma* dma, const doca_buf* src, doca_buf* dst,
                                             doca_data user_data, doca_dma_task_memcpy** task) {
  return guarded([&] {
    return allocate_task(live(dma).tasks, user_data, task, [&](CopyTask& fresh) {
      fresh.source = src;
      fresh.destination = dst;
    });
  });
}

doca_task* doca_dma_task_memcpy_as_task(doca_dma_task_memcpy* task) {
  return as_task(task);
}

void doca_dma_task_memcpy_set_src(doca_dma_task_memcpy* task, const doca_buf* src) {
  set_task_field(task, &CopyTask::source, src);
}

const doca_buf* doca_dma_task_memcpy_get_src(const doca_dma_task_memcpy* task) {
  return task_field(task, &CopyTask::source);
}

void doca_dma_task_memcpy_set_dst(doca_dma_task_memcpy* task, doca_buf* dst) {
  set_task_field(task, &CopyTask::destination, dst);
}

doca_buf* doca_dma_task_memcpy_get_dst(const doca_dma_task_memcpy* task) {
  return task_field(task, &CopyTask::destination);
}

doca_error_t doca_dma_cap_task_memcpy_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_dma_cap_task_memcpy_get_max_buf_size(const doca_devinfo* devinfo,
                                                       uint64_t* buf_size) {
  return tell_limit(devinfo, buf_size, Dma::max_size);
}

doca_error_t doca_dma_cap_task_memcpy_get_max_buf_list_len(const doca_devinfo* devinfo,
                                                           uint32_t* max_buf_list_len) {
  return tell_limit(devinfo, max_buf_list_len, Dma::max_list);
}

doca_error_t doca_dma_cap_get_max_num_tasks(doca_dma* dma, uint32_t* max_num_tasks) {
  return guarded([&] {
    live(dma);
    required(max_num_tasks) = Dma::max_tasks;
  });
}
