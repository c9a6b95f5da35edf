/*
 * RDMA for device code. Link with -ldoca_dpa_dev_comm.
 *
 * `rdma` is from doca_rdma_get_dpa_handle, `connection_id` from doca_rdma_connection_get_id, and
 * `flags` are of doca_dpa_dev_submit_flag. Each operation has a form that takes addresses and one
 * that takes buffers, which moves the source's length (inferred). Results go to the attached
 * completion context. The first failure ends the connection, and later operations fail as flushed.
 */
#ifndef DOCA_DPA_DEV_RDMA_H_
#define DOCA_DPA_DEV_RDMA_H_

#include "doca_dpa_dev_buf.h"
#include "doca_dpa_dev_sync_event.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The destination is the peer's. */
void doca_dpa_dev_rdma_post_write(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                  doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                  doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                  size_t length, uint32_t flags);
void doca_dpa_dev_rdma_post_buf_write(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                      doca_dpa_dev_buf_t dst_mem, doca_dpa_dev_buf_t src_mem,
                                      uint32_t flags);

/* The same, but it uses up a receive of the peer, which gets `immediate`. */
void doca_dpa_dev_rdma_post_write_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                      doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                      doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                      size_t length, uint32_t immediate, uint32_t flags);
void doca_dpa_dev_rdma_post_buf_write_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                          doca_dpa_dev_buf_t dst_mem, doca_dpa_dev_buf_t src_mem,
                                          uint32_t immediate, uint32_t flags);

/* The source is the peer's. */
void doca_dpa_dev_rdma_post_read(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                 doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                 doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                 size_t length, uint32_t flags);
void doca_dpa_dev_rdma_post_buf_read(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                     doca_dpa_dev_buf_t dst_mem, doca_dpa_dev_buf_t src_mem,
                                     uint32_t flags);

/* Into the peer's next receive. If it has none, the connection waits for one. */
void doca_dpa_dev_rdma_post_send(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                 doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                 size_t length, uint32_t flags);
void doca_dpa_dev_rdma_post_buf_send(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                     doca_dpa_dev_buf_t src_mem, uint32_t flags);
void doca_dpa_dev_rdma_post_send_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                     doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr,
                                     size_t length, uint32_t immediate, uint32_t flags);
void doca_dpa_dev_rdma_post_buf_send_imm(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                         doca_dpa_dev_buf_t src_mem, uint32_t immediate,
                                         uint32_t flags);

/* Adds to an aligned 64-bit word of the peer. The old value is not given. */
void doca_dpa_dev_rdma_post_atomic_fetch_add(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                             doca_dpa_dev_mmap_t dst_mmap_handle, uint64_t dst_addr,
                                             uint64_t value, uint32_t flags);
void doca_dpa_dev_rdma_post_buf_atomic_fetch_add(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                                 doca_dpa_dev_buf_t dst_mem, uint64_t value,
                                                 uint32_t flags);

/* Takes effect at once. One queue of receives serves all the connections. */
void doca_dpa_dev_rdma_post_receive(doca_dpa_dev_rdma_t rdma, doca_dpa_dev_mmap_t dst_mmap_handle,
                                    uint64_t dst_addr, size_t length);
void doca_dpa_dev_rdma_post_buf_receive(doca_dpa_dev_rdma_t rdma, doca_dpa_dev_buf_t dst_mem);

/* Posts the `num_acked` oldest used receives again, instead of posting new ones (inferred). */
void doca_dpa_dev_rdma_receive_ack(doca_dpa_dev_rdma_t rdma, uint32_t num_acked);

/* Sets or adds to a peer's sync event, after the connection's earlier writes. They flush, and give
 * an element only if they fail (inferred). */
void doca_dpa_dev_rdma_signal_set(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                  doca_dpa_dev_sync_event_remote_net_t remote_sync_event,
                                  uint64_t count);
void doca_dpa_dev_rdma_signal_add(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                  doca_dpa_dev_sync_event_remote_net_t remote_sync_event,
                                  uint64_t count);

/* Which request of its queue an element is for: counted from 0, modulo 65536 (inferred). */
static inline uint32_t doca_dpa_dev_rdma_completion_get_wr_index(
    doca_dpa_dev_completion_element_t comp_element) {
  return (uint32_t)softdpa_dev_element_field(comp_element, 60, 2);
}

#ifdef __cplusplus
}
#endif

#endif /* DOCA_DPA_DEV_RDMA_H_ */
