#include <doca_gpunetio.h>

#include "runtime/doca_guard.h"
#include "runtime/environment.h"
#include "runtime/gpi.h"

using namespace softdpa;

doca_error_t doca_gpu_create(const char* gpu_bus_id, doca_gpu** gpu_dev) {
  return guarded([&] {
    auto*& result = required(gpu_dev);
    result = new doca::Gpu(runtime::environment(), &required(gpu_bus_id));
  });
}

doca_error_t doca_gpu_destroy(doca_gpu* gpu_dev) {
  return guarded([&] { live(gpu_dev).destroy(); });
}

doca_error_t doca_gpu_mem_alloc(doca_gpu* gpu_dev, size_t size, size_t alignment,
                                doca_gpu_mem_type mtype, void** memptr_gpu, void** memptr_cpu) {
  return guarded([&] {
    void*& result = required(memptr_gpu);
    if (mtype > DOCA_GPU_MEM_TYPE_CPU_GPU)
      fail(Status::invalid_value, "that is not a type of GPU memory");
    if (mtype != DOCA_GPU_MEM_TYPE_GPU) required(memptr_cpu);
    result = live(gpu_dev).allocate(size, alignment);
    if (memptr_cpu != nullptr) *memptr_cpu = mtype == DOCA_GPU_MEM_TYPE_GPU ? nullptr : result;
  });
}

doca_error_t doca_gpu_mem_free(doca_gpu* gpu, void* memptr_gpu) {
  return guarded([&] { live(gpu).free(memptr_gpu); });
}

// Programs try this first, and fall back, so the refusal is an answer and is not logged.
doca_error_t doca_gpu_dmabuf_fd(doca_gpu* gpu_dev, void* memptr_gpu, size_t size, int* dmabuf_fd) {
  return guarded([&] {
    live(gpu_dev);
    required(dmabuf_fd);
    doca::Range::at(memptr_gpu, size).require_memory();
    return Status::not_supported;
  });
}

doca_error_t doca_gpu_gpi_export_channel(doca_gpu_gpi_channel* ch,
                                         doca_gpu_dev_gpi_channel** ch_dev) {
  return guarded([&] {
    runtime::gpi_pointers().require(ch);
    required(ch_dev) = &ch->dev;
  });
}
