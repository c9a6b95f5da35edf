/* Pools: a memory map cut into buffers of one size. Library: doca-common.
 *
 * A pool belongs to one thread at a time. */
#ifndef DOCA_BUF_POOL_H_
#define DOCA_BUF_POOL_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_buf;
struct doca_buf_pool;
struct doca_mmap;

DOCA_STABLE doca_error_t doca_buf_pool_create(size_t num_elements, size_t element_size,
                                              const struct doca_mmap* mmap,
                                              struct doca_buf_pool** buf_pool);

/* Stops it too. DOCA_ERROR_IN_USE: one of its buffers has not been released. */
DOCA_STABLE doca_error_t doca_buf_pool_destroy(struct doca_buf_pool* buf_pool);

/* A power of two, or 0 for none, which is the default. Before the start. */
DOCA_STABLE doca_error_t doca_buf_pool_set_element_alignment(struct doca_buf_pool* buf_pool,
                                                             size_t element_alignment);
DOCA_STABLE doca_error_t doca_buf_pool_get_element_alignment(const struct doca_buf_pool* buf_pool,
                                                             size_t* element_alignment);

/* DOCA_ERROR_BAD_STATE: the map is not started. DOCA_ERROR_INVALID_VALUE: it is too small. */
DOCA_STABLE doca_error_t doca_buf_pool_start(struct doca_buf_pool* buf_pool);

/* DOCA_ERROR_IN_USE: one of its buffers has not been released. */
DOCA_STABLE doca_error_t doca_buf_pool_stop(struct doca_buf_pool* buf_pool);

/* A buffer with no data; doca_buf_dec_refcount returns it. DOCA_ERROR_EMPTY: none is left. */
DOCA_STABLE doca_error_t doca_buf_pool_buf_alloc(struct doca_buf_pool* buf_pool,
                                                 struct doca_buf** buf);

DOCA_STABLE doca_error_t doca_buf_pool_get_num_elements(const struct doca_buf_pool* buf_pool,
                                                        uint32_t* num_of_elements);
DOCA_STABLE doca_error_t doca_buf_pool_get_num_free_elements(const struct doca_buf_pool* buf_pool,
                                                             uint32_t* num_of_free_elements);
DOCA_STABLE doca_error_t doca_buf_pool_set_user_data(struct doca_buf_pool* buf_pool,
                                                     union doca_data user_data);
DOCA_STABLE doca_error_t doca_buf_pool_get_user_data(const struct doca_buf_pool* buf_pool,
                                                     union doca_data* user_data);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_BUF_POOL_H_ */
