/* Between DOCA's devices and libibverbs' protection domains. Library: doca-common. */
#ifndef DOCA_RDMA_BRIDGE_H_
#define DOCA_RDMA_BRIDGE_H_

#include <doca_compat.h>
#include <doca_error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev;
struct ibv_pd;

/* Opens a device that works in `pd`, which stays the program's and must outlive it. Close it with
 * doca_dev_close. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_bridge_open_dev_from_pd(struct ibv_pd* pd,
                                                                 struct doca_dev** dev);
/* The domain in which the device works. It lasts as long as the device is open. */
DOCA_EXPERIMENTAL doca_error_t doca_rdma_bridge_get_dev_pd(const struct doca_dev* dev,
                                                           struct ibv_pd** pd);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_RDMA_BRIDGE_H_ */
