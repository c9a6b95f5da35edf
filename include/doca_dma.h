/* Copies between memory maps: this process's, the DPA's heap, and those imported from
 * doca_mmap_export_pci. Library: doca-dma.
 *
 * A task appends the source's data to the destination's. One that fails ends with
 * DOCA_ERROR_IO_FAILED and a note that says why, and its context stops. */
#ifndef DOCA_DMA_H_
#define DOCA_DMA_H_

#include <doca_buf.h>
#include <doca_compat.h>
#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dma;
struct doca_dma_task_memcpy;
struct doca_task;

typedef void (*doca_dma_task_memcpy_completion_cb_t)(struct doca_dma_task_memcpy* task,
                                                     union doca_data task_user_data,
                                                     union doca_data ctx_user_data);

DOCA_STABLE doca_error_t doca_dma_create(struct doca_dev* dev, struct doca_dma** dma);
DOCA_STABLE struct doca_ctx* doca_dma_as_ctx(struct doca_dma* dma);

/* DOCA_ERROR_IN_USE: it is not idle. */
DOCA_STABLE doca_error_t doca_dma_destroy(struct doca_dma* dma);

/* Before the start. Here tasks always end in the order of their submission. */
DOCA_EXPERIMENTAL doca_error_t doca_dma_set_ordered_completions(struct doca_dma* dma,
                                                                uint8_t ordered_completions);

/* Required before the start. */
DOCA_STABLE doca_error_t doca_dma_task_memcpy_set_conf(
    struct doca_dma* dma, doca_dma_task_memcpy_completion_cb_t task_completion_cb,
    doca_dma_task_memcpy_completion_cb_t task_error_cb, uint32_t num_memcpy_tasks);

/* Both buffers may be lists, or NULL until the submit. DOCA_ERROR_NO_MEMORY: `num_memcpy_tasks`
 * exist. */
DOCA_STABLE doca_error_t doca_dma_task_memcpy_alloc_init(struct doca_dma* dma,
                                                         const struct doca_buf* src,
                                                         struct doca_buf* dst,
                                                         union doca_data user_data,
                                                         struct doca_dma_task_memcpy** task);
DOCA_STABLE struct doca_task* doca_dma_task_memcpy_as_task(struct doca_dma_task_memcpy* task);
DOCA_STABLE void doca_dma_task_memcpy_set_src(struct doca_dma_task_memcpy* task,
                                              const struct doca_buf* src);
DOCA_STABLE const struct doca_buf* doca_dma_task_memcpy_get_src(
    const struct doca_dma_task_memcpy* task);
DOCA_STABLE void doca_dma_task_memcpy_set_dst(struct doca_dma_task_memcpy* task,
                                              struct doca_buf* dst);
DOCA_STABLE struct doca_buf* doca_dma_task_memcpy_get_dst(const struct doca_dma_task_memcpy* task);

/* Every device supports it. The limits are 2 MiB, 64 buffers and 65536 tasks (inferred). */
DOCA_STABLE doca_error_t doca_dma_cap_task_memcpy_is_supported(const struct doca_devinfo* devinfo);
DOCA_STABLE doca_error_t
doca_dma_cap_task_memcpy_get_max_buf_size(const struct doca_devinfo* devinfo, uint64_t* buf_size);
DOCA_STABLE doca_error_t doca_dma_cap_task_memcpy_get_max_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_buf_list_len);
DOCA_STABLE doca_error_t doca_dma_cap_get_max_num_tasks(struct doca_dma* dma,
                                                        uint32_t* max_num_tasks);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DMA_H_ */
