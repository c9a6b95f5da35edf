/* Buffer arrays: buffers of one size, end to end in an mmap, for device code. Library: doca-common.
 *
 * The order is create, set the parameters and the target, start. The setters are
 * DOCA_ERROR_BAD_STATE once it is started. */
#ifndef DOCA_BUF_ARRAY_H_
#define DOCA_BUF_ARRAY_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_buf_arr;
struct doca_dpa;
struct doca_mmap;

DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_create(size_t num_elem, struct doca_buf_arr** buf_arr);

/* Element i starts `start_offset` + i * `elem_size` bytes into the mmap (inferred). */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_params(struct doca_buf_arr* buf_arr,
                                                       struct doca_mmap* mmap, size_t elem_size,
                                                       uint64_t start_offset);
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_set_target_dpa(struct doca_buf_arr* buf_arr,
                                                           struct doca_dpa* dpa_handler);

/* The mmap and the DPA context must be started. DOCA_ERROR_INVALID_VALUE: the elements do not fit
 * in the mmap. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_start(struct doca_buf_arr* buf_arr);

/* For doca_dpa_dev_buf_array_get_buf. It lasts until the array stops. */
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_get_dpa_handle(const struct doca_buf_arr* buf_arr,
                                                           doca_dpa_dev_buf_arr_t* dpa_buf_arr);

DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_stop(struct doca_buf_arr* buf_arr);
DOCA_EXPERIMENTAL doca_error_t doca_buf_arr_destroy(struct doca_buf_arr* buf_arr);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_BUF_ARRAY_H_ */
