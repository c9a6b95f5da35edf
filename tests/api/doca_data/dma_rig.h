#pragma once

#include "rig.h"

namespace softdpa::test {

struct DmaRig : Rig {
  explicit DmaRig(uint32_t tasks = 8) {
    const auto callback = record_and_free<doca_dma_task_memcpy, doca_dma_task_memcpy_as_task>;
    ok(doca_dma_create(device, &dma));
    context = doca_dma_as_ctx(dma);
    ok(doca_dma_task_memcpy_set_conf(dma, callback, callback, tasks));
    ok(doca_ctx_set_user_data(context, {.ptr = &results}));
    ok(doca_pe_connect_ctx(engine, context));
    ok(doca_ctx_start(context));
  }
  ~DmaRig() {
    stop(context);
    ok(doca_dma_destroy(dma));
  }

  doca_task* task(doca_buf* from, doca_buf* to) const {
    doca_dma_task_memcpy* made = nullptr;
    ok(doca_dma_task_memcpy_alloc_init(dma, from, to, {}, &made));
    return doca_dma_task_memcpy_as_task(made);
  }

  doca_error_t copy(doca_buf* from, doca_buf* to) {
    results.clear();
    ok(doca_task_submit(task(from, to)));
    run_until([&] { return !results.empty(); });
    return results.at(0);
  }

  doca_dma* dma = nullptr;
  doca_ctx* context = nullptr;
  Results results;
};

}  // namespace softdpa::test
