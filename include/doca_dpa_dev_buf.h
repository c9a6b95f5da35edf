/*
 * Buffers, windows and copies for device code. An address here is its mmap's own: device code can
 * dereference a host address only through a window.
 */
#ifndef DOCA_DPA_DEV_BUF_H_
#define DOCA_DPA_DEV_BUF_H_

#include "doca_dpa_dev.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a doca_dpa_dev_buf_t is the address of. Use the calls below. */
struct doca_dpa_dev_buf {
  uintptr_t addr;
  uint64_t len;
  doca_dpa_dev_mmap_t mmap;
  uint8_t reserved[12];
} __attribute__((__packed__));

/* Element `buf_idx` of an array from doca_buf_arr_get_dpa_handle. A bad index is fatal. */
doca_dpa_dev_buf_t doca_dpa_dev_buf_array_get_buf(doca_dpa_dev_buf_arr_t buf_arr, uint64_t buf_idx);

static inline uintptr_t doca_dpa_dev_buf_get_addr(doca_dpa_dev_buf_t buf) {
  return ((const struct doca_dpa_dev_buf*)buf)->addr;
}

static inline void doca_dpa_dev_buf_set_addr(doca_dpa_dev_buf_t buf, uintptr_t addr) {
  ((struct doca_dpa_dev_buf*)buf)->addr = addr;
}

static inline uint64_t doca_dpa_dev_buf_get_len(doca_dpa_dev_buf_t buf) {
  return ((const struct doca_dpa_dev_buf*)buf)->len;
}

static inline void doca_dpa_dev_buf_set_len(doca_dpa_dev_buf_t buf, uint64_t len) {
  ((struct doca_dpa_dev_buf*)buf)->len = len;
}

static inline doca_dpa_dev_mmap_t doca_dpa_dev_buf_get_mmap(doca_dpa_dev_buf_t buf) {
  return ((const struct doca_dpa_dev_buf*)buf)->mmap;
}

static inline void doca_dpa_dev_buf_set_mmap(doca_dpa_dev_buf_t buf, doca_dpa_dev_mmap_t mmap) {
  ((struct doca_dpa_dev_buf*)buf)->mmap = mmap;
}

/*
 * A window: a pointer by which loads and stores reach `addr` of the mmap, and the rest of its
 * range. They go through the thread's cache, so call __dpa_thread_window_writeback after storing,
 * and __dpa_thread_window_read_inv before reading what may have changed. Only for the base context.
 */
doca_dpa_dev_uintptr_t doca_dpa_dev_mmap_get_external_ptr(doca_dpa_dev_mmap_t mmap, uint64_t addr);
doca_dpa_dev_uintptr_t doca_dpa_dev_buf_get_external_ptr(doca_dpa_dev_buf_t buf);

/* Thread kernels: queues a copy between two mmaps. `flags` are of doca_dpa_dev_submit_flag. After
 * one has failed, so do all later operations of the queue. */
void doca_dpa_dev_post_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                              doca_dpa_dev_mmap_t dst_mmap, uint64_t dst_addr,
                              doca_dpa_dev_mmap_t src_mmap, uint64_t src_addr, size_t length,
                              uint32_t flags);

/* The same for all of `src_mem` (inferred). */
void doca_dpa_dev_post_buf_memcpy(doca_dpa_dev_async_ops_t async_ops_handle,
                                  doca_dpa_dev_buf_t dst_mem, doca_dpa_dev_buf_t src_mem,
                                  uint32_t flags);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DPA_DEV_BUF_H_ */
