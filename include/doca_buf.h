/* Buffers: descriptions of a piece of a memory map. Library: doca-common.
 *
 *   head          data                 data + data_len      head + len
 *    |  headroom   |       data          |      tailroom       |
 *
 * A task reads a source's data, and appends to a destination's data, in its tailroom. Buffers come
 * from doca_buf_inventory.h or doca_buf_pool.h, and belong to one thread at a time. Every call
 * returns DOCA_ERROR_INVALID_VALUE for a NULL pointer or a buffer that has been released. */
#ifndef DOCA_BUF_H_
#define DOCA_BUF_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_buf;

/* A buffer starts with one reference and is released with the last. `*refcount`, unless that is
 * NULL, gets the count from before. Both apply to each buffer of a list, and are
 * DOCA_ERROR_NOT_PERMITTED on any but its first. A buffer that a task in flight uses goes back to
 * its inventory or pool only when the task ends. */
DOCA_STABLE doca_error_t doca_buf_inc_refcount(struct doca_buf* buf, uint16_t* refcount);
DOCA_STABLE doca_error_t doca_buf_dec_refcount(struct doca_buf* buf, uint16_t* refcount);
DOCA_STABLE doca_error_t doca_buf_get_refcount(const struct doca_buf* buf, uint16_t* refcount);

DOCA_STABLE doca_error_t doca_buf_get_head(const struct doca_buf* buf, void** head);
DOCA_STABLE doca_error_t doca_buf_get_len(const struct doca_buf* buf, size_t* len);
DOCA_STABLE doca_error_t doca_buf_get_data(const struct doca_buf* buf, void** data);
DOCA_STABLE doca_error_t doca_buf_get_data_len(const struct doca_buf* buf, size_t* data_len);

/* DOCA_ERROR_INVALID_VALUE: the data would not lie inside the buffer. */
DOCA_STABLE doca_error_t doca_buf_set_data(struct doca_buf* buf, void* data, size_t data_len);
DOCA_STABLE doca_error_t doca_buf_set_data_len(struct doca_buf* buf, size_t data_len);
DOCA_STABLE doca_error_t doca_buf_reset_data_len(struct doca_buf* buf);

/* Lists, for scattering and gathering. A single buffer is a list of one. */

/* Appends `list2` to `list1`. DOCA_ERROR_NOT_PERMITTED: one is not the first of its list, or they
 * are the same. The second form is told the last buffer of `list1`. */
DOCA_STABLE doca_error_t doca_buf_chain_list(struct doca_buf* list1, struct doca_buf* list2);
DOCA_STABLE doca_error_t doca_buf_chain_list_tail(struct doca_buf* list1_head,
                                                  struct doca_buf* list1_tail,
                                                  struct doca_buf* list2);

/* Cuts `list1` before `list2`. DOCA_ERROR_INVALID_VALUE: that is not further down the list. */
DOCA_STABLE doca_error_t doca_buf_unchain_list(struct doca_buf* list1, struct doca_buf* list2);

/* `*next_buf` is NULL after the last. */
DOCA_STABLE doca_error_t doca_buf_get_next_in_list(struct doca_buf* buf,
                                                   struct doca_buf** next_buf);
DOCA_STABLE doca_error_t doca_buf_get_last_in_list(struct doca_buf* buf,
                                                   struct doca_buf** last_buf);
DOCA_STABLE doca_error_t doca_buf_get_list_len(const struct doca_buf* buf, uint32_t* num_elements);
DOCA_STABLE doca_error_t doca_buf_is_first_in_list(const struct doca_buf* buf, uint8_t* is_first);
DOCA_STABLE doca_error_t doca_buf_is_last_in_list(const struct doca_buf* buf, uint8_t* is_last);
DOCA_STABLE doca_error_t doca_buf_is_in_list(const struct doca_buf* buf, uint8_t* is_in_list);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_BUF_H_ */
