/* Registered memory. Library: doca-common.
 *
 * Not implemented: as in doca_ctx.h, each call returns DOCA_ERROR_NOT_SUPPORTED. */
#ifndef DOCA_MMAP_H_
#define DOCA_MMAP_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev;
struct doca_dpa;
struct doca_mmap;

/* What device code calls a memory map. */
typedef uint32_t doca_dpa_dev_mmap_t;

DOCA_STABLE doca_error_t doca_mmap_create(struct doca_mmap** mmap);
DOCA_STABLE doca_error_t doca_mmap_destroy(struct doca_mmap* mmap);
DOCA_STABLE doca_error_t doca_mmap_add_dev(struct doca_mmap* mmap, struct doca_dev* dev);
DOCA_STABLE doca_error_t doca_mmap_set_permissions(struct doca_mmap* mmap, uint32_t access_mask);
DOCA_STABLE doca_error_t doca_mmap_set_memrange(struct doca_mmap* mmap, void* addr, size_t len);
DOCA_STABLE doca_error_t doca_mmap_set_dpa_memrange(struct doca_mmap* mmap, struct doca_dpa* dpa,
                                                    uint64_t dpa_addr, size_t len);
DOCA_STABLE doca_error_t doca_mmap_start(struct doca_mmap* mmap);
DOCA_STABLE doca_error_t doca_mmap_dev_get_dpa_handle(struct doca_mmap* mmap,
                                                      const struct doca_dev* dev,
                                                      doca_dpa_dev_mmap_t* dpa_mmap_handle);
DOCA_STABLE doca_error_t doca_mmap_export_rdma(struct doca_mmap* mmap, const struct doca_dev* dev,
                                               const void** export_desc, size_t* export_desc_len);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_MMAP_H_ */
