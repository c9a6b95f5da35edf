/* GPI: RDMA that GPU kernels start, by putting descriptors in a ring. Library: doca-gpi.
 *
 * An instance has domains. A domain has channels, and a table of memory binds. A channel has one
 * ring, counters, signals, and a reliable connection for each endpoint.
 *
 * NVIDIA publishes these functions' names and most argument orders. The types, defaults and ranges
 * are inferred. A NULL gives DOCA_ERROR_INVALID_VALUE, and a call in the wrong state
 * DOCA_ERROR_BAD_STATE. A call that fails leaves its outputs alone. */
#ifndef DOCA_GPI_H_
#define DOCA_GPI_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev;
struct doca_dpa;
struct doca_gpi;
struct doca_gpi_channel;
struct doca_gpi_channel_attr;
struct doca_gpi_domain;
struct doca_gpi_domain_attr;
struct doca_gpu;
struct doca_gpu_gpi_channel;
struct doca_mmap;

typedef uint16_t doca_gpi_mmap_handle_t;

/* DOCA_ERROR_NOT_SUPPORTED: the device is no physical function. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_create(struct doca_dev* dev, struct doca_gpi** gpi);
/* While stopped. DOCA_ERROR_IN_USE: it has a domain. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_destroy(struct doca_gpi* gpi);

/* While stopped. The start checks them: 1 to 64 domains, by default 1; GID 0 to 3; port 1. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_set_num_domains(struct doca_gpi* gpi, uint32_t num);
DOCA_EXPERIMENTAL doca_error_t doca_gpi_set_gid_index(struct doca_gpi* gpi, uint32_t gid_index);
DOCA_EXPERIMENTAL doca_error_t doca_gpi_set_port_num(struct doca_gpi* gpi, uint16_t port_num);
/* While stopped. Without it, doca_gpi_channel_get_error_state always succeeds. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_set_enable_err_monitor(struct doca_gpi* gpi,
                                                               uint8_t enable);
/* While stopped: the instance's own DPA context, borrowed. Here no program runs in it. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_get_dpa(struct doca_gpi* gpi, struct doca_dpa** dpa);

DOCA_EXPERIMENTAL doca_error_t doca_gpi_start(struct doca_gpi* gpi);
/* It may be started again. DOCA_ERROR_IN_USE: it has a domain. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_stop(struct doca_gpi* gpi);

/* Setters take any value. The create call copies the attributes, and gives
 * DOCA_ERROR_INVALID_VALUE if one is outside the range that is given here. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attr_create(struct doca_gpi_domain_attr** attr);
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attr_destroy(struct doca_gpi_domain_attr* attr);
/* 1 to 256, by default 1: the most channels at a time. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_domain_attr_set_num_channels(struct doca_gpi_domain_attr* attr, uint32_t value);
/* 1 to 4096, by default 1: the endpoints of each channel. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attr_set_num_ep(struct doca_gpi_domain_attr* attr,
                                                               uint32_t value);
/* 1 to 65535, by default 16: the bind IDs. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attr_set_num_binds(struct doca_gpi_domain_attr* attr,
                                                                  uint32_t value);
/* 1 to 2^62, by default 2^40: the bytes of the largest mmap. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attr_set_bind_size(struct doca_gpi_domain_attr* attr,
                                                                  uint64_t value);
/* Relaxed ordering. It has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attr_set_enable_ro(struct doca_gpi_domain_attr* attr,
                                                                  uint8_t value);

DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_attr_create(struct doca_gpi_channel_attr** attr);
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_attr_destroy(struct doca_gpi_channel_attr* attr);
/* 1 to 32768, by default 256: the ring's slots, rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_channel_attr_set_gpu_wqe_num(struct doca_gpi_channel_attr* attr, uint16_t value);
/* 1 to 32768, by default 256: descriptors in flight on each endpoint. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_channel_attr_set_sq_wqe_num(struct doca_gpi_channel_attr* attr, uint16_t value);
/* 1 to 32768, by default 256: receives for incoming counted signals. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_channel_attr_set_srq_wqe_num(struct doca_gpi_channel_attr* attr, uint16_t value);
/* 0 to 16384, by default 16. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_channel_attr_set_num_counters(struct doca_gpi_channel_attr* attr, uint16_t value);
/* 0 to 16384, by default 16. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_channel_attr_set_num_signals(struct doca_gpi_channel_attr* attr, uint16_t value);
/* If not 0, the NIC's thread watches the ring without ever sleeping. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_channel_attr_set_low_latency(struct doca_gpi_channel_attr* attr, uint8_t value);
/* 0 to 15, by default 0: a busy engine publishes its place every 2^value descriptors. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_attr_set_pending_credits_writeback_shift(
    struct doca_gpi_channel_attr* attr, uint8_t value);
/* It has no effect. */
DOCA_EXPERIMENTAL doca_error_t
doca_gpi_channel_attr_set_srq_repost_mask(struct doca_gpi_channel_attr* attr, uint16_t value);

/* While started. DOCA_ERROR_NO_MEMORY: it has its most domains. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_create(struct doca_gpi* gpi,
                                                      struct doca_gpi_domain_attr* attr,
                                                      struct doca_gpi_domain** domain);
/* Its channels and binds go too. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_destroy(struct doca_gpi_domain* domain);

/* Gives the lowest ID that has no local mmap, so peers that attach in the same order agree. The
 * mmap is started, has the device, and outlives the bind. DOCA_ERROR_NO_MEMORY: no ID is free. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attach_local_mmap(struct doca_gpi_domain* domain,
                                                                 struct doca_mmap* mmap,
                                                                 doca_gpi_mmap_handle_t* bind_id);
/* Says what `bind_id` means on endpoint `ep`. The mmap is from doca_mmap_create_from_export.
 * DOCA_ERROR_IN_USE: that entry is taken. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_attach_remote_mmap(struct doca_gpi_domain* domain,
                                                                  uint32_t ep,
                                                                  struct doca_mmap* mmap,
                                                                  doca_gpi_mmap_handle_t bind_id);
/* Removes the local entry and all remote ones. DOCA_ERROR_IN_USE: work in flight uses one. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_domain_detach_mmap(struct doca_gpi_domain* domain,
                                                           doca_gpi_mmap_handle_t bind_id);

/* DOCA_ERROR_NO_MEMORY: the domain has its most channels. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_create(struct doca_gpu* gpu_dev,
                                                       struct doca_gpi_domain* domain,
                                                       struct doca_gpi_channel_attr* attr,
                                                       struct doca_gpi_channel** channel);
/* After its kernels have ended. It drops what is queued. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_destroy(struct doca_gpi_channel* channel);
/* What kernels take. It exists before any endpoint is connected. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_gpu_channel_get(struct doca_gpi_channel* channel,
                                                        struct doca_gpu_gpi_channel** gpu_channel);

/* Allocates an endpoint's details, for GPI, doca_rdma_connect or softdpa_conn_info_unpack. They
 * hold a key: keep them secret. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_ep_conn_info_create(
    struct doca_gpi_channel* channel, uint32_t ep_idx, size_t* conn_info_size, void** conn_info);
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_ep_conn_info_destroy(void* conn_info);
/* With no handshake, and even while a kernel runs. DOCA_ERROR_INVALID_VALUE: the details are
 * damaged. DOCA_ERROR_BAD_STATE: the endpoint is already connected. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_ep_connect(struct doca_gpi_channel* channel,
                                                           uint32_t ep_idx, const void* conn_info,
                                                           size_t conn_info_size);

/* DOCA_ERROR_DRIVER from the first descriptor that fails, if the error monitor is on. */
DOCA_EXPERIMENTAL doca_error_t doca_gpi_channel_get_error_state(struct doca_gpi_channel* channel);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_GPI_H_ */
