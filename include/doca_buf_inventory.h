/* Inventories: stocks of buffers that can point anywhere in any memory map. Library: doca-common.
 *
 * An inventory belongs to one thread at a time. */
#ifndef DOCA_BUF_INVENTORY_H_
#define DOCA_BUF_INVENTORY_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_buf;
struct doca_buf_inventory;
struct doca_mmap;

DOCA_STABLE doca_error_t doca_buf_inventory_create(size_t num_elements,
                                                   struct doca_buf_inventory** inventory);

/* Stops it too. DOCA_ERROR_IN_USE: one of its buffers has not been released. */
DOCA_STABLE doca_error_t doca_buf_inventory_destroy(struct doca_buf_inventory* inventory);

/* It hands out buffers only between these two calls; they can be released at any time. */
DOCA_STABLE doca_error_t doca_buf_inventory_start(struct doca_buf_inventory* inventory);
DOCA_STABLE doca_error_t doca_buf_inventory_stop(struct doca_buf_inventory* inventory);

/* Adds `num_elements` buffers to the stock. */
DOCA_STABLE doca_error_t doca_buf_inventory_expand(struct doca_buf_inventory* inventory,
                                                   uint32_t num_elements);

/* A buffer over `len` bytes at `addr`. By address it has no data, as a destination; by data it is
 * full, as a source. DOCA_ERROR_NO_MEMORY: none is left. DOCA_ERROR_INVALID_VALUE: it would not lie
 * inside the map. DOCA_ERROR_BAD_STATE: the inventory or the map is not started. */
DOCA_STABLE doca_error_t doca_buf_inventory_buf_get_by_args(struct doca_buf_inventory* inventory,
                                                            struct doca_mmap* mmap, void* addr,
                                                            size_t len, void* data, size_t data_len,
                                                            struct doca_buf** buf);
DOCA_STABLE doca_error_t doca_buf_inventory_buf_get_by_addr(struct doca_buf_inventory* inventory,
                                                            struct doca_mmap* mmap, void* addr,
                                                            size_t len, struct doca_buf** buf);
DOCA_STABLE doca_error_t doca_buf_inventory_buf_get_by_data(struct doca_buf_inventory* inventory,
                                                            struct doca_mmap* mmap, void* data,
                                                            size_t data_len, struct doca_buf** buf);

/* Another buffer over the same bytes, with the same data. */
DOCA_STABLE doca_error_t doca_buf_inventory_buf_dup(struct doca_buf_inventory* inventory,
                                                    const struct doca_buf* src_buf,
                                                    struct doca_buf** dst_buf);

/* Point a buffer elsewhere in its map. */
DOCA_STABLE doca_error_t doca_buf_inventory_buf_reuse_by_args(struct doca_buf* buf, void* addr,
                                                              size_t len, void* data,
                                                              size_t data_len);
DOCA_STABLE doca_error_t doca_buf_inventory_buf_reuse_by_addr(struct doca_buf* buf, void* addr,
                                                              size_t len);
DOCA_STABLE doca_error_t doca_buf_inventory_buf_reuse_by_data(struct doca_buf* buf, void* data,
                                                              size_t data_len);

DOCA_STABLE doca_error_t doca_buf_inventory_get_num_elements(
    const struct doca_buf_inventory* inventory, uint32_t* num_of_elements);
DOCA_STABLE doca_error_t doca_buf_inventory_get_num_free_elements(
    const struct doca_buf_inventory* inventory, uint32_t* num_of_free_elements);
DOCA_STABLE doca_error_t doca_buf_inventory_set_user_data(struct doca_buf_inventory* inventory,
                                                          union doca_data user_data);
DOCA_STABLE doca_error_t doca_buf_inventory_get_user_data(
    const struct doca_buf_inventory* inventory, union doca_data* user_data);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_BUF_INVENTORY_H_ */
