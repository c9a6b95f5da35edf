/* RDMI posters for device code. NVIDIA publishes only this header's name and the handle's, so every
 * function is softdpa's own. */
#ifndef DOCA_RDMI_DEV_POSTER_H_
#define DOCA_RDMI_DEV_POSTER_H_

#include "doca_dpa_dev_verbs.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Binds the connection's send queue to the poster until either stops, and returns a handle for
 * doca_dpa_dev_verbs_qp_post_send_wr and the commit. It may be repeated. Returns 0 if a handle is
 * stale, their verbs contexts or PDs differ, or another poster drives the connection. */
doca_dpa_dev_verbs_qp_t softdpa_rdmi_dev_poster_get_qp(doca_rdmi_dev_poster_t poster,
                                                       doca_dpa_dev_rdmi_connection_t conn);

/* As doca_rdmi_poster_post. Returns its doca_error_t, or DOCA_ERROR_BAD_STATE for a stale handle.
 */
int softdpa_rdmi_dev_poster_post(doca_rdmi_dev_poster_t poster, uint64_t cqe_addr, uint32_t num_cqe,
                                 uint32_t mkey);

/* Entries that it has produced since its start: send completions, and those that were posted. */
uint64_t softdpa_rdmi_dev_poster_get_num_cqes(doca_rdmi_dev_poster_t poster);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_RDMI_DEV_POSTER_H_ */
