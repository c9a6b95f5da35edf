/* Doorbell pages, for queues whose data path is the program's own. Library: doca-common.
 *
 * Here doorbells are rung by calls, so a page has no address to store to. */
#ifndef DOCA_UAR_H_
#define DOCA_UAR_H_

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
struct doca_uar;

/* All behave alike. The values are inferred. */
enum doca_uar_allocation_type {
  DOCA_UAR_ALLOCATION_TYPE_BLUEFLAME = 0,
  DOCA_UAR_ALLOCATION_TYPE_NONCACHE,
  DOCA_UAR_ALLOCATION_TYPE_NONCACHE_DEDICATED
};

DOCA_EXPERIMENTAL doca_error_t doca_uar_create(const struct doca_dev* dev,
                                               enum doca_uar_allocation_type allocation_type,
                                               struct doca_uar** uar);
DOCA_EXPERIMENTAL doca_error_t doca_uar_dpa_create(struct doca_dpa* dpa, struct doca_uar** uar);
DOCA_EXPERIMENTAL doca_error_t doca_uar_destroy(struct doca_uar* uar);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_UAR_H_ */
