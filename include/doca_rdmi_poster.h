/* An RDMI poster: the producer for one completion source. It takes the send completions of the
 * connections that it drives, and entries of the caller's own making. Library: doca-rdmi.
 *
 * The names and argument orders are NVIDIA's, and the types inferred. States and errors are as in
 * doca_rdmi_connection.h. A stop releases its connections, whose requests go on in silence. */
#ifndef DOCA_RDMI_POSTER_H_
#define DOCA_RDMI_POSTER_H_

#include <doca_compat.h>
#include <doca_ctx.h>
#include <doca_error.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dpa_completion;
struct doca_rdmi_poster;
struct doca_verbs_context;
struct doca_verbs_cq;
struct doca_verbs_pd;

DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_create(struct doca_verbs_context* verbs_ctx,
                                                       struct doca_rdmi_poster** poster);
/* While idle. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_destroy(struct doca_rdmi_poster* poster);
DOCA_EXPERIMENTAL struct doca_ctx* doca_rdmi_poster_as_ctx(struct doca_rdmi_poster* poster);

/* While idle, and as for a connection. The start gives DOCA_ERROR_INVALID_VALUE if the verbs
 * context has connections, and none of them is in the poster's PD. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_set_pd(struct doca_rdmi_poster* poster,
                                                       struct doca_verbs_pd* pd);
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_dpa_completion_attach(
    struct doca_rdmi_poster* poster, struct doca_dpa_completion* dpa_comp);
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_cq_attach(struct doca_rdmi_poster* poster,
                                                          struct doca_verbs_cq* cq);

/* While idle. It has no effect, and draws a warning unless the command is CREATE_CQ. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_set_input(struct doca_rdmi_poster* poster,
                                                          uint32_t op_type, const void* in_buf,
                                                          size_t size);

/* While running on the DPA. Each start gives another, which serves one kernel. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_get_dpa_handle(struct doca_rdmi_poster* poster,
                                                               doca_rdmi_dev_poster_t* dpa_handle);

/* While running: appends entries (doca_rdmi_dev_cqe.h) to the completion source, all or none.
 * DOCA_ERROR_INVALID_VALUE: `mkey` does not cover them in the poster's PD, or one has an unknown
 * type. DOCA_ERROR_FULL: there is no room. */
DOCA_EXPERIMENTAL doca_error_t doca_rdmi_poster_post(struct doca_rdmi_poster* poster,
                                                     const void* cqe_buf, uint32_t num_cqe,
                                                     uint32_t mkey);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_RDMI_POSTER_H_ */
