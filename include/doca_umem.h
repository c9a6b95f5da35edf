/* Memory of the program's for the rings and doorbell records of queues. Library: doca-common. */
#ifndef DOCA_UMEM_H_
#define DOCA_UMEM_H_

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
struct doca_umem;

/* In the host's memory, or in the heap of a started DPA context. `access_flags` has bits of enum
 * doca_access_flag, which restrict nothing here. DOCA_ERROR_INVALID_VALUE: the range is empty. */
DOCA_EXPERIMENTAL doca_error_t doca_umem_create(const struct doca_dev* dev, void* address,
                                                size_t size, uint32_t access_flags,
                                                struct doca_umem** umem_obj);
DOCA_EXPERIMENTAL doca_error_t doca_umem_dpa_create(struct doca_dpa* dpa, uint64_t address,
                                                    size_t size, uint32_t access_flags,
                                                    struct doca_umem** umem_obj);

/* It may go before its queues, as NVIDIA's samples have it. Work on them after that draws a note.
 */
DOCA_EXPERIMENTAL doca_error_t doca_umem_destroy(struct doca_umem* umem_obj);

DOCA_EXPERIMENTAL doca_error_t doca_umem_get_address(const struct doca_umem* umem_obj,
                                                     void** umem_address);
DOCA_EXPERIMENTAL doca_error_t doca_umem_get_size(const struct doca_umem* umem_obj,
                                                  uint32_t* umem_size);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_UMEM_H_ */
