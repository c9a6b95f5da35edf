/* Memory maps: a range of memory, registered with devices. Library: doca-common.
 *
 * Give a map its range, devices and permissions, and start it. Those settings are
 * DOCA_ERROR_BAD_STATE while it is started, and DOCA_ERROR_NOT_PERMITTED on an imported map. Every
 * call returns DOCA_ERROR_INVALID_VALUE for a NULL pointer or a handle that is no longer valid. */
#ifndef DOCA_MMAP_H_
#define DOCA_MMAP_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <softdpa/dpa_types.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev;
struct doca_devinfo;
struct doca_dpa;
struct doca_mmap;

typedef void doca_mmap_memrange_free_cb_fn_t(void* addr, size_t len, void* opaque);

DOCA_STABLE doca_error_t doca_mmap_create(struct doca_mmap** mmap);

/* Stops it too. DOCA_ERROR_NOT_PERMITTED: a buffer still points into it. */
DOCA_STABLE doca_error_t doca_mmap_destroy(struct doca_mmap* mmap);

/* DOCA_ERROR_ALREADY_EXIST: it has the device. DOCA_ERROR_NO_MEMORY: it has its most devices, by
 * default 16. DOCA_ERROR_NOT_FOUND: it does not have the device. */
DOCA_STABLE doca_error_t doca_mmap_add_dev(struct doca_mmap* mmap, struct doca_dev* dev);
DOCA_STABLE doca_error_t doca_mmap_rm_dev(struct doca_mmap* mmap, struct doca_dev* dev);
DOCA_STABLE doca_error_t doca_mmap_set_max_num_devices(struct doca_mmap* mmap,
                                                       uint32_t max_num_devices);
DOCA_STABLE doca_error_t doca_mmap_get_max_num_devices(const struct doca_mmap* mmap,
                                                       uint32_t* max_num_devices);

/* Bits of enum doca_access_flag. The default is DOCA_ACCESS_FLAG_LOCAL_READ_WRITE. */
DOCA_STABLE doca_error_t doca_mmap_set_permissions(struct doca_mmap* mmap, uint32_t access_mask);

/* One of these, once; again is DOCA_ERROR_NOT_PERMITTED. A map of the DPA's heap has the device of
 * its DPA context, and no other can be added. */
DOCA_STABLE doca_error_t doca_mmap_set_memrange(struct doca_mmap* mmap, void* addr, size_t len);
DOCA_STABLE doca_error_t doca_mmap_set_dpa_memrange(struct doca_mmap* mmap, struct doca_dpa* dpa,
                                                    uint64_t dpa_addr, size_t len);
DOCA_STABLE doca_error_t doca_mmap_get_memrange(const struct doca_mmap* mmap, void** addr,
                                                size_t* len);

/* doca_mmap_destroy will call `free_cb` with the range. */
DOCA_STABLE doca_error_t doca_mmap_set_free_cb(struct doca_mmap* mmap,
                                               doca_mmap_memrange_free_cb_fn_t* free_cb,
                                               void* opaque);

/* Lets several threads make buffers of the map at once, which here they always can. */
DOCA_STABLE doca_error_t doca_mmap_enable_thread_safety(struct doca_mmap* mmap);

DOCA_STABLE doca_error_t doca_mmap_set_user_data(struct doca_mmap* mmap, union doca_data user_data);
DOCA_STABLE doca_error_t doca_mmap_get_user_data(const struct doca_mmap* mmap,
                                                 union doca_data* user_data);

/* Registers the range. DOCA_ERROR_BAD_STATE: it has none. */
DOCA_STABLE doca_error_t doca_mmap_start(struct doca_mmap* mmap);

/* Ends its keys, its descriptors and the maps imported from those. DOCA_ERROR_NOT_PERMITTED: a
 * buffer still points into it. */
DOCA_STABLE doca_error_t doca_mmap_stop(struct doca_mmap* mmap);

/* The map's key on one of its devices. DOCA_ERROR_NOT_PERMITTED: it is not started.
 * DOCA_ERROR_NOT_FOUND: it does not have the device. The handle of a map imported across the PCI
 * bus serves windows and device copies, but not RDMA. */
DOCA_STABLE doca_error_t doca_mmap_dev_get_dpa_handle(struct doca_mmap* mmap,
                                                      const struct doca_dev* dev,
                                                      doca_dpa_dev_mmap_t* dpa_mmap_handle);
DOCA_EXPERIMENTAL doca_error_t doca_mmap_get_mkey(struct doca_mmap* mmap,
                                                  const struct doca_dev* dev, uint32_t* mkey);

/* A descriptor for doca_mmap_create_from_export: on the other side of the card, or at an RDMA peer.
 * It is the map's until that stops. Whoever has it can reach the memory, so keep it out of logs.
 * Errors as above; also DOCA_ERROR_NOT_PERMITTED without a PCI or an RDMA permission. */
DOCA_STABLE doca_error_t doca_mmap_export_pci(struct doca_mmap* mmap, const struct doca_dev* dev,
                                              const void** export_desc, size_t* export_desc_len);
DOCA_STABLE doca_error_t doca_mmap_export_rdma(struct doca_mmap* mmap, const struct doca_dev* dev,
                                               const void** export_desc, size_t* export_desc_len);

/* A started map of the exporter's memory, at the exporter's addresses. `user_data` may be NULL.
 * DOCA_ERROR_INVALID_VALUE: the descriptor is damaged, or is none. */
DOCA_STABLE doca_error_t doca_mmap_create_from_export(const union doca_data* user_data,
                                                      const void* export_desc,
                                                      size_t export_desc_len, struct doca_dev* dev,
                                                      struct doca_mmap** mmap);

DOCA_STABLE doca_error_t doca_mmap_get_exported(const struct doca_mmap* mmap, uint8_t* exported);
DOCA_STABLE doca_error_t doca_mmap_get_from_export(const struct doca_mmap* mmap,
                                                   uint8_t* from_export);
DOCA_STABLE doca_error_t doca_mmap_get_num_bufs(const struct doca_mmap* mmap, uint32_t* num_bufs);

/* Every device can do both. */
DOCA_STABLE doca_error_t doca_mmap_cap_is_export_pci_supported(const struct doca_devinfo* devinfo,
                                                               uint8_t* mmap_export);
DOCA_STABLE doca_error_t doca_mmap_cap_is_create_from_export_pci_supported(
    const struct doca_devinfo* devinfo, uint8_t* from_export);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_MMAP_H_ */
