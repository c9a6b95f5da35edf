#include <doca_mmap_advise.h>

#include "doca/memory/advice.h"
#include "runtime/task_calls.h"

using namespace softdpa;
using AdviceTask = doca_mmap_advise_task_invalidate_cache;

doca_error_t doca_mmap_advise_cap_task_cache_invalidate_is_supported(const doca_devinfo* devinfo) {
  return guarded([&] { live(devinfo); });
}

doca_error_t doca_mmap_advise_create(doca_dev* dev, doca_mmap_advise** mmap_advise) {
  return guarded([&] {
    auto& created = required(mmap_advise);
    created = new doca::MmapAdvisor(live(dev));
  });
}

doca_ctx* doca_mmap_advise_as_ctx(doca_mmap_advise* mmap_advise) {
  return as_context(mmap_advise);
}

doca_error_t doca_mmap_advise_destroy(doca_mmap_advise* mmap_advise) {
  return guarded([&] { live(mmap_advise).destroy(); });
}

doca_error_t doca_mmap_advise_task_invalidate_cache_set_conf(
    doca_mmap_advise* mmap_advise,
    doca_mmap_advise_task_invalidate_cache_completion_cb_t completion_cb,
    doca_mmap_advise_task_invalidate_cache_completion_cb_t error_cb, uint32_t num_tasks) {
  return guarded([&] { live(mmap_advise).tasks.configure(completion_cb, error_cb, num_tasks); });
}

doca_error_t doca_mmap_advise_task_invalidate_cache_alloc_init(
    doca_mmap_advise* mmap_advise, doca_buf* buf, doca_data user_data,
    doca_mmap_advise_task_invalidate_cache** task) {
  return guarded([&] {
    return allocate_task(live(mmap_advise).tasks, user_data, task,
                         [&](AdviceTask& fresh) { fresh.buffer = buf; });
  });
}

doca_task* doca_mmap_advise_task_invalidate_cache_as_doca_task(
    doca_mmap_advise_task_invalidate_cache* task) {
  return as_task(task);
}

void doca_mmap_advise_task_invalidate_cache_set_buf(doca_mmap_advise_task_invalidate_cache* task,
                                                    doca_buf* buf) {
  set_task_field(task, &AdviceTask::buffer, buf);
}

doca_buf* doca_mmap_advise_task_invalidate_cache_get_buf(
    const doca_mmap_advise_task_invalidate_cache* task) {
  return task_field(task, &AdviceTask::buffer);
}
