/* The part of GPUNetIO that GPI needs: a GPU, and memory that both it and the NIC reach.
 * Library: doca-gpunetio. */
#ifndef DOCA_GPUNETIO_H_
#define DOCA_GPUNETIO_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_gpu;
struct doca_gpu_dev_gpi_channel;
struct doca_gpu_gpi_channel;

/* Here all three are host memory that is mapped into the GPU, at the same address. */
enum doca_gpu_mem_type {
  DOCA_GPU_MEM_TYPE_GPU = 0, /* It has no CPU pointer. */
  DOCA_GPU_MEM_TYPE_GPU_CPU = 1,
  DOCA_GPU_MEM_TYPE_CPU_GPU = 2
};

/* `gpu_bus_id` is a GPU's PCI address, for which CUDA's driver is loaded; or "cpu", for kernels
 * that run as threads (softdpa_gpu_cpu.h). With SOFTDPA_GPU=cpu every ID means that.
 * DOCA_ERROR_NOT_FOUND: there is no such GPU, or no driver. */
DOCA_EXPERIMENTAL doca_error_t doca_gpu_create(const char* gpu_bus_id, struct doca_gpu** gpu_dev);
/* Frees what is still allocated. DOCA_ERROR_IN_USE: a GPI channel is on it. */
DOCA_EXPERIMENTAL doca_error_t doca_gpu_destroy(struct doca_gpu* gpu_dev);

/* `alignment` is 0 or a power of two. For DOCA_GPU_MEM_TYPE_GPU, `memptr_cpu` may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_gpu_mem_alloc(struct doca_gpu* gpu_dev, size_t size,
                                                  size_t alignment, enum doca_gpu_mem_type mtype,
                                                  void** memptr_gpu, void** memptr_cpu);
DOCA_EXPERIMENTAL doca_error_t doca_gpu_mem_free(struct doca_gpu* gpu, void* memptr_gpu);

/* Always DOCA_ERROR_NOT_SUPPORTED: use doca_mmap_set_memrange. */
DOCA_EXPERIMENTAL doca_error_t doca_gpu_dmabuf_fd(struct doca_gpu* gpu_dev, void* memptr_gpu,
                                                  size_t size, int* dmabuf_fd);

/* `ch` is from doca_gpi_gpu_channel_get. The result is the channel's, and goes with it. */
DOCA_EXPERIMENTAL doca_error_t doca_gpu_gpi_export_channel(
    struct doca_gpu_gpi_channel* ch, struct doca_gpu_dev_gpi_channel** ch_dev);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_GPUNETIO_H_ */
