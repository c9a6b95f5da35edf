/* softdpa's own additions to GPI, for the host. A card's SDK has none of them. Library: doca-gpi.
 */
#ifndef SOFTDPA_GPI_H_
#define SOFTDPA_GPI_H_

#include <doca_gpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As doca_gpi_domain_attach_remote_mmap, for a region that a peer made with ibv_reg_mr. */
DOCA_EXPERIMENTAL doca_error_t softdpa_gpi_domain_attach_remote_mr(struct doca_gpi_domain* domain,
                                                                   uint32_t ep, uint64_t addr,
                                                                   uint64_t len, uint32_t rkey,
                                                                   doca_gpi_mmap_handle_t bind_id);

/* Does a little of the NIC's work, every channel's included, on this thread. Returns 0 if there was
 * none. Nothing depends on it, but it is faster than the NIC's own thread, so kernels that run on
 * the CPU call it while they wait. */
DOCA_STABLE int softdpa_gpi_run_nic(void);

#ifdef __cplusplus
}
#endif

#endif /* SOFTDPA_GPI_H_ */
