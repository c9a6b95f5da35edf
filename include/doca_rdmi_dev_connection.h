/* RDMI connections for device code. NVIDIA publishes only this header's name and the handle's, so
 * every function is softdpa's own. */
#ifndef DOCA_RDMI_DEV_CONNECTION_H_
#define DOCA_RDMI_DEV_CONNECTION_H_

#include "doca_dpa_dev.h"
#include "softdpa/rdmi_info.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns a doca_error_t: 0, or DOCA_ERROR_BAD_STATE for a stale handle. */
int softdpa_rdmi_dev_connection_get_info(doca_dpa_dev_rdmi_connection_t conn,
                                         struct softdpa_rdmi_info* info);

/* Claims the next receive, and returns the address of its slot under the window's key: 0 with no
 * window, or a stale handle. It never blocks, and messages arrive with or without a claim. */
uint64_t softdpa_rdmi_dev_connection_post_recv(doca_dpa_dev_rdmi_connection_t conn);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_RDMI_DEV_CONNECTION_H_ */
