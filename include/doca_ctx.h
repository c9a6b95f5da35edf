/* What the contexts of all data-path libraries share. Library: doca-common.
 *
 * softdpa does not implement these calls. They exist so that programs which only use them on other
 * paths link; each says so in the SDK log and returns DOCA_ERROR_NOT_SUPPORTED. */
#ifndef DOCA_CTX_H_
#define DOCA_CTX_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_ctx;
struct doca_dpa;

DOCA_STABLE doca_error_t doca_ctx_set_datapath_on_dpa(struct doca_ctx* ctx,
                                                      struct doca_dpa* dpa_dev);
DOCA_STABLE doca_error_t doca_ctx_start(struct doca_ctx* ctx);
DOCA_STABLE doca_error_t doca_ctx_stop(struct doca_ctx* ctx);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_CTX_H_ */
