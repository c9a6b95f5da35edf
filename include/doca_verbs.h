/* Queue pairs, completion queues, shared receive queues and Ethernet queues. Library: doca-verbs.
 *
 * A queue is either driven through doca_verbs_bridge.h, or has an external datapath: the program,
 * or a kernel on the DPA, reads and writes its mlx5 entries itself. The queues of one queue pair
 * must all be of one kind.
 *
 * A NULL or destroyed argument gives DOCA_ERROR_INVALID_VALUE, or zero from a getter. Attributes
 * are checked by the call that takes them, and may be destroyed after it. Destroying an object that
 * another still uses gives DOCA_ERROR_IN_USE.
 *
 * NVIDIA's samples are the only public record of this library. The calls that they do not make, and
 * the values of all constants, are inferred. */
#ifndef DOCA_VERBS_H_
#define DOCA_VERBS_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <softdpa/dpa_types.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct doca_dev;
struct doca_devinfo;
struct doca_dpa;
struct doca_dpa_completion;
struct doca_uar;
struct doca_umem;
struct doca_verbs_ah_attr;
struct doca_verbs_comp_channel;
struct doca_verbs_context;
struct doca_verbs_cq;
struct doca_verbs_cq_attr;
struct doca_verbs_device_attr;
struct doca_verbs_eth_rq;
struct doca_verbs_eth_rq_init_attr;
struct doca_verbs_eth_sq;
struct doca_verbs_eth_sq_init_attr;
struct doca_verbs_pd;
struct doca_verbs_qp;
struct doca_verbs_qp_attr;
struct doca_verbs_qp_init_attr;
struct doca_verbs_srq;
struct doca_verbs_srq_init_attr;

/* ---- Devices and protection domains ---- */

#define DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE 0

DOCA_EXPERIMENTAL doca_error_t doca_verbs_context_create(struct doca_devinfo* devinfo,
                                                         uint32_t flags,
                                                         struct doca_verbs_context** context);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_context_destroy(struct doca_verbs_context* context);

DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_pd** pd);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_destroy(struct doca_verbs_pd* pd);
/* Opens a device that works in this domain. Close it with doca_dev_close. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_as_doca_dev(struct doca_verbs_pd* pd,
                                                         struct doca_dev** dev);

#define DOCA_VERBS_QP_TYPE_RC 0
#define DOCA_VERBS_QP_TYPE_UC 1

DOCA_EXPERIMENTAL doca_error_t doca_verbs_query_device(struct doca_verbs_context* context,
                                                       struct doca_verbs_device_attr** attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_free(struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_qp_wr(const struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_sge(const struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_cqe(const struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_qp_rd_atom(const struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_qp_init_rd_atom(const struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq_wr(const struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq_sge(const struct doca_verbs_device_attr* attr);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_pkeys(const struct doca_verbs_device_attr* attr);
/* Success, or NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_qp_type_supported(
    const struct doca_verbs_device_attr* attr, uint32_t qp_type);

enum doca_verbs_ts_source_type {
  DOCA_VERBS_TS_SOURCE_DEFAULT,
  DOCA_VERBS_TS_SOURCE_FREE_RUNNING,
  DOCA_VERBS_TS_SOURCE_REAL_TIME
};

/* Success for the first two, which are the same; otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_eth_sq_ts_source_type_supported(
    const struct doca_verbs_device_attr* attr, uint8_t ts_source_type);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_eth_rq_ts_source_type_supported(
    const struct doca_verbs_device_attr* attr, uint8_t ts_source_type);
/* In kHz. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_device_attr_get_ts_free_running_clock_frequency(
    const struct doca_verbs_device_attr* attr);

/* ---- Addresses ---- */

struct doca_verbs_gid {
  uint8_t raw[DOCA_GID_BYTE_LENGTH];
};

enum doca_verbs_addr_type {
  DOCA_VERBS_ADDR_TYPE_IPv4,
  DOCA_VERBS_ADDR_TYPE_IPv6,
  DOCA_VERBS_ADDR_TYPE_IB_GRH,
  DOCA_VERBS_ADDR_TYPE_IB_NO_GRH
};

DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_create(struct doca_verbs_context* context,
                                                         struct doca_verbs_ah_attr** attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_destroy(struct doca_verbs_ah_attr* attr);
/* The peer's. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_gid(struct doca_verbs_ah_attr* attr,
                                                          struct doca_verbs_gid value);
DOCA_EXPERIMENTAL struct doca_verbs_gid doca_verbs_ah_attr_get_gid(
    const struct doca_verbs_ah_attr* attr);
/* The ports are Ethernet: doca_verbs_qp_modify refuses the InfiniBand types. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_addr_type(struct doca_verbs_ah_attr* attr,
                                                                enum doca_verbs_addr_type value);
DOCA_EXPERIMENTAL enum doca_verbs_addr_type doca_verbs_ah_attr_get_addr_type(
    const struct doca_verbs_ah_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_sgid_index(struct doca_verbs_ah_attr* attr,
                                                                 uint8_t value);
DOCA_EXPERIMENTAL uint8_t doca_verbs_ah_attr_get_sgid_index(const struct doca_verbs_ah_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_hop_limit(struct doca_verbs_ah_attr* attr,
                                                                uint8_t value);
DOCA_EXPERIMENTAL uint8_t doca_verbs_ah_attr_get_hop_limit(const struct doca_verbs_ah_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_traffic_class(struct doca_verbs_ah_attr* attr,
                                                                    uint8_t value);
DOCA_EXPERIMENTAL uint8_t
doca_verbs_ah_attr_get_traffic_class(const struct doca_verbs_ah_attr* attr);
/* These two mean nothing on Ethernet. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_dlid(struct doca_verbs_ah_attr* attr,
                                                           uint32_t value);
DOCA_EXPERIMENTAL uint32_t doca_verbs_ah_attr_get_dlid(const struct doca_verbs_ah_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_sl(struct doca_verbs_ah_attr* attr,
                                                         uint8_t value);
DOCA_EXPERIMENTAL uint8_t doca_verbs_ah_attr_get_sl(const struct doca_verbs_ah_attr* attr);

/* ---- Completion queues ---- */

DOCA_EXPERIMENTAL doca_error_t doca_verbs_comp_channel_create(
    struct doca_verbs_context* context, struct doca_verbs_comp_channel** channel);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_comp_channel_destroy(struct doca_verbs_comp_channel* channel);
/* A descriptor that is readable while the channel has an event. */
DOCA_EXPERIMENTAL doca_event_handle_t
doca_verbs_comp_channel_get_handle(const struct doca_verbs_comp_channel* channel);

enum doca_verbs_cq_entry_size { DOCA_VERBS_CQ_ENTRY_SIZE_64, DOCA_VERBS_CQ_ENTRY_SIZE_128 };

DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_create(struct doca_verbs_cq_attr** attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_destroy(struct doca_verbs_cq_attr* attr);
/* Rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_size(struct doca_verbs_cq_attr* attr,
                                                              uint32_t value);
DOCA_EXPERIMENTAL uint32_t doca_verbs_cq_attr_get_cq_size(const struct doca_verbs_cq_attr* attr);
/* Only 64 is supported. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_entry_size(
    struct doca_verbs_cq_attr* attr, enum doca_verbs_cq_entry_size value);
DOCA_EXPERIMENTAL enum doca_verbs_cq_entry_size doca_verbs_cq_attr_get_entry_size(
    const struct doca_verbs_cq_attr* attr);
/* What doca_verbs_get_cq_event gives back. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_context(struct doca_verbs_cq_attr* attr,
                                                                 void* value);
DOCA_EXPERIMENTAL void* doca_verbs_cq_attr_get_cq_context(const struct doca_verbs_cq_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_comp_channel(
    struct doca_verbs_cq_attr* attr, struct doca_verbs_comp_channel* value);
DOCA_EXPERIMENTAL struct doca_verbs_comp_channel* doca_verbs_cq_attr_get_comp_channel(
    const struct doca_verbs_cq_attr* attr);
/* Non-zero: a full queue is overwritten, not broken. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_overrun(struct doca_verbs_cq_attr* attr,
                                                                 uint8_t value);
DOCA_EXPERIMENTAL uint8_t doca_verbs_cq_attr_get_cq_overrun(const struct doca_verbs_cq_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_cq_attr_set_external_datapath_en(struct doca_verbs_cq_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL uint8_t
doca_verbs_cq_attr_get_external_datapath_en(const struct doca_verbs_cq_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_uar(struct doca_verbs_cq_attr* attr,
                                                                   struct doca_uar* value);
DOCA_EXPERIMENTAL struct doca_uar* doca_verbs_cq_attr_get_external_uar(
    const struct doca_verbs_cq_attr* attr);
/* With an external datapath: where the entries go, and the doorbell record. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_umem(struct doca_verbs_cq_attr* attr,
                                                                    struct doca_umem* umem,
                                                                    uint64_t offset);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_dbr_umem(
    struct doca_verbs_cq_attr* attr, struct doca_umem* umem, uint64_t offset);

/* Without a umem of its own, the doorbell record of any queue follows its entries. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_cq_attr* attr,
                                                    struct doca_verbs_cq** cq);
/* IN_USE also while events are not acknowledged. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_destroy(struct doca_verbs_cq* cq);
DOCA_EXPERIMENTAL uint32_t doca_verbs_cq_get_cqn(const struct doca_verbs_cq* cq);
/* These two are for an external datapath. The arming word and the register are not watched. */
DOCA_EXPERIMENTAL void doca_verbs_cq_get_wq(struct doca_verbs_cq* cq, void** entries,
                                            uint32_t* num_entries, uint8_t* entry_size);
DOCA_EXPERIMENTAL void doca_verbs_cq_get_dbr_addr(struct doca_verbs_cq* cq, uint64_t** uar_register,
                                                  uint32_t** consumer_index, uint32_t** arm);

/* Asks for one event when the queue has an entry that is unread. BAD_STATE without a channel. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_req_notify_cq(struct doca_verbs_cq* cq,
                                                        int solicited_only);
/* Waits for an event. AGAIN if the descriptor is non-blocking, or a signal came. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_get_cq_event(struct doca_verbs_comp_channel* channel,
                                                       struct doca_verbs_cq** cq,
                                                       void** cq_context);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ack_cq_events(struct doca_verbs_cq* cq,
                                                        unsigned int count);

/* ---- Shared receive queues ---- */

enum doca_verbs_srq_type { DOCA_VERBS_SRQ_TYPE_LINKED_LIST, DOCA_VERBS_SRQ_TYPE_CONTIGUOUS };

DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_create(struct doca_verbs_srq_init_attr** attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_destroy(struct doca_verbs_srq_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_set_pd(struct doca_verbs_srq_init_attr* attr, struct doca_verbs_pd* value);
DOCA_EXPERIMENTAL struct doca_verbs_pd* doca_verbs_srq_init_attr_get_pd(
    const struct doca_verbs_srq_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_set_srq_wr(struct doca_verbs_srq_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_srq_init_attr_get_srq_wr(const struct doca_verbs_srq_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_receive_max_sges(
    struct doca_verbs_srq_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_srq_init_attr_get_receive_max_sges(const struct doca_verbs_srq_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_type(
    struct doca_verbs_srq_init_attr* attr, enum doca_verbs_srq_type value);
DOCA_EXPERIMENTAL enum doca_verbs_srq_type doca_verbs_srq_init_attr_get_type(
    const struct doca_verbs_srq_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_external_datapath_en(
    struct doca_verbs_srq_init_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL uint8_t
doca_verbs_srq_init_attr_get_external_datapath_en(const struct doca_verbs_srq_init_attr* attr);
/* With an external datapath: where the entries go, and the doorbell record. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_external_umem(
    struct doca_verbs_srq_init_attr* attr, struct doca_umem* umem, uint64_t offset);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_external_dbr_umem(
    struct doca_verbs_srq_init_attr* attr, struct doca_umem* umem, uint64_t offset);

DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_create(struct doca_verbs_context* context,
                                                     struct doca_verbs_srq_init_attr* attr,
                                                     struct doca_verbs_srq** srq);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_destroy(struct doca_verbs_srq* srq);
DOCA_EXPERIMENTAL uint32_t doca_verbs_srq_get_srqn(const struct doca_verbs_srq* srq);
/* These two are for an external datapath. */
DOCA_EXPERIMENTAL void doca_verbs_srq_get_wq(const struct doca_verbs_srq* srq, void** entries,
                                             uint32_t* num_entries, uint32_t* entry_size);
DOCA_EXPERIMENTAL void* doca_verbs_srq_get_dbr_addr(const struct doca_verbs_srq* srq);

/* ---- Queue pairs ---- */

DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_create(struct doca_verbs_qp_init_attr** attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_destroy(struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_pd(struct doca_verbs_qp_init_attr* attr,
                                                              struct doca_verbs_pd* value);
DOCA_EXPERIMENTAL struct doca_verbs_pd* doca_verbs_qp_init_attr_get_pd(
    const struct doca_verbs_qp_init_attr* attr);
/* DOCA_VERBS_QP_TYPE_*. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_qp_type(struct doca_verbs_qp_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_qp_type(const struct doca_verbs_qp_init_attr* attr);
/* A queue whose size is 0 needs no completion queue. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_cq(
    struct doca_verbs_qp_init_attr* attr, struct doca_verbs_cq* value);
DOCA_EXPERIMENTAL struct doca_verbs_cq* doca_verbs_qp_init_attr_get_send_cq(
    const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_cq(
    struct doca_verbs_qp_init_attr* attr, struct doca_verbs_cq* value);
DOCA_EXPERIMENTAL struct doca_verbs_cq* doca_verbs_qp_init_attr_get_receive_cq(
    const struct doca_verbs_qp_init_attr* attr);
/* In place of a receive queue of its own. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_srq(struct doca_verbs_qp_init_attr* attr,
                                                               struct doca_verbs_srq* value);
DOCA_EXPERIMENTAL struct doca_verbs_srq* doca_verbs_qp_init_attr_get_srq(
    const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_sq_wr(struct doca_verbs_qp_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_sq_wr(const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_rq_wr(struct doca_verbs_qp_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_rq_wr(const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_send_max_sges(struct doca_verbs_qp_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_send_max_sges(const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_receive_max_sges(struct doca_verbs_qp_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_receive_max_sges(const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_max_inline_data(struct doca_verbs_qp_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_max_inline_data(const struct doca_verbs_qp_init_attr* attr);
/* Non-zero: every request gives a completion. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_sq_sig_all(struct doca_verbs_qp_init_attr* attr, int value);
DOCA_EXPERIMENTAL int doca_verbs_qp_init_attr_get_sq_sig_all(
    const struct doca_verbs_qp_init_attr* attr);
/* 24 bits, which each completion entry carries. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_user_index(struct doca_verbs_qp_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_user_index(const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_qp_context(struct doca_verbs_qp_init_attr* attr, void* value);
DOCA_EXPERIMENTAL void* doca_verbs_qp_init_attr_get_qp_context(
    const struct doca_verbs_qp_init_attr* attr);
/* Every queue pair can wait for a completion queue, with this or without. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_core_direct_master(struct doca_verbs_qp_init_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL uint8_t
doca_verbs_qp_init_attr_get_core_direct_master(const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_datapath_en(
    struct doca_verbs_qp_init_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL uint8_t
doca_verbs_qp_init_attr_get_external_datapath_en(const struct doca_verbs_qp_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_uar(
    struct doca_verbs_qp_init_attr* attr, struct doca_uar* value);
DOCA_EXPERIMENTAL struct doca_uar* doca_verbs_qp_init_attr_get_external_uar(
    const struct doca_verbs_qp_init_attr* attr);
/* With an external datapath: where the entries go, and the doorbell record. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_umem(
    struct doca_verbs_qp_init_attr* attr, struct doca_umem* umem, uint64_t offset);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_dbr_umem(
    struct doca_verbs_qp_init_attr* attr, struct doca_umem* umem, uint64_t offset);

/* In a umem the receive queue comes first, and the send queue straight after it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_qp_init_attr* attr,
                                                    struct doca_verbs_qp** qp);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_destroy(struct doca_verbs_qp* qp);
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_get_qpn(const struct doca_verbs_qp* qp);
/* These three are for an external datapath. What rings the send queue is its doorbell record, which
 * is polled; the register may be written, and is not read. */
DOCA_EXPERIMENTAL void doca_verbs_qp_get_wq(const struct doca_verbs_qp* qp, void** sq,
                                            uint32_t* sq_num_entries, void** rq,
                                            uint32_t* rq_num_entries, uint32_t* rq_entry_size);
DOCA_EXPERIMENTAL void* doca_verbs_qp_get_dbr_addr(const struct doca_verbs_qp* qp);
DOCA_EXPERIMENTAL void* doca_verbs_qp_get_uar_addr(const struct doca_verbs_qp* qp);

enum doca_verbs_qp_state {
  DOCA_VERBS_QP_STATE_RST,
  DOCA_VERBS_QP_STATE_INIT,
  DOCA_VERBS_QP_STATE_RTR,
  DOCA_VERBS_QP_STATE_RTS,
  DOCA_VERBS_QP_STATE_ERR
};

enum doca_verbs_qp_atomic_mode {
  DOCA_VERBS_QP_ATOMIC_MODE_NONE,
  DOCA_VERBS_QP_ATOMIC_MODE_IB_SPEC,
  DOCA_VERBS_QP_ATOMIC_MODE_UP_TO_8BYTES
};

/* The attributes that doca_verbs_qp_modify is to take. */
#define DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE (1 << 0)
#define DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ (1 << 1)
#define DOCA_VERBS_QP_ATTR_PKEY_INDEX (1 << 2)
#define DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER (1 << 3)
#define DOCA_VERBS_QP_ATTR_PORT_NUM (1 << 4)
#define DOCA_VERBS_QP_ATTR_NEXT_STATE (1 << 5)
#define DOCA_VERBS_QP_ATTR_CURRENT_STATE (1 << 6)
#define DOCA_VERBS_QP_ATTR_PATH_MTU (1 << 7)
#define DOCA_VERBS_QP_ATTR_RQ_PSN (1 << 8)
#define DOCA_VERBS_QP_ATTR_SQ_PSN (1 << 9)
#define DOCA_VERBS_QP_ATTR_DEST_QP_NUM (1 << 10)
#define DOCA_VERBS_QP_ATTR_ACK_TIMEOUT (1 << 11)
#define DOCA_VERBS_QP_ATTR_RETRY_CNT (1 << 12)
#define DOCA_VERBS_QP_ATTR_RNR_RETRY (1 << 13)
#define DOCA_VERBS_QP_ATTR_AH_ATTR (1 << 14)
#define DOCA_VERBS_QP_ATTR_ATOMIC_MODE (1 << 15)
#define DOCA_VERBS_QP_ATTR_MAX_QP_RD_ATOMIC (1 << 16)
#define DOCA_VERBS_QP_ATTR_MAX_DEST_RD_ATOMIC (1 << 17)

DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_create(struct doca_verbs_qp_attr** attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_destroy(struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_next_state(struct doca_verbs_qp_attr* attr,
                                                                 enum doca_verbs_qp_state value);
DOCA_EXPERIMENTAL enum doca_verbs_qp_state doca_verbs_qp_attr_get_next_state(
    const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_current_state(struct doca_verbs_qp_attr* attr,
                                                                    enum doca_verbs_qp_state value);
DOCA_EXPERIMENTAL enum doca_verbs_qp_state doca_verbs_qp_attr_get_current_state(
    const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_attr_set_allow_remote_write(struct doca_verbs_qp_attr* attr, int value);
DOCA_EXPERIMENTAL int doca_verbs_qp_attr_get_allow_remote_write(
    const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_attr_set_allow_remote_read(struct doca_verbs_qp_attr* attr, int value);
DOCA_EXPERIMENTAL int doca_verbs_qp_attr_get_allow_remote_read(
    const struct doca_verbs_qp_attr* attr);
/* Any mode but NONE lets the peer make 8-byte atomic operations. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_atomic_mode(
    struct doca_verbs_qp_attr* attr, enum doca_verbs_qp_atomic_mode value);
DOCA_EXPERIMENTAL enum doca_verbs_qp_atomic_mode doca_verbs_qp_attr_get_atomic_mode(
    const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_pkey_index(struct doca_verbs_qp_attr* attr,
                                                                 uint16_t value);
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_pkey_index(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_port_num(struct doca_verbs_qp_attr* attr,
                                                               uint16_t value);
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_port_num(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_path_mtu(struct doca_verbs_qp_attr* attr,
                                                               enum doca_mtu_size value);
DOCA_EXPERIMENTAL enum doca_mtu_size doca_verbs_qp_attr_get_path_mtu(
    const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_dest_qp_num(struct doca_verbs_qp_attr* attr,
                                                                  uint32_t value);
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_attr_get_dest_qp_num(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_rq_psn(struct doca_verbs_qp_attr* attr,
                                                             uint32_t value);
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_attr_get_rq_psn(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_sq_psn(struct doca_verbs_qp_attr* attr,
                                                             uint32_t value);
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_attr_get_sq_psn(const struct doca_verbs_qp_attr* attr);
/* It is read by doca_verbs_qp_modify, and filled in by doca_verbs_qp_query. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_ah_attr(struct doca_verbs_qp_attr* attr,
                                                              struct doca_verbs_ah_attr* value);
DOCA_EXPERIMENTAL struct doca_verbs_ah_attr* doca_verbs_qp_attr_get_ah_attr(
    const struct doca_verbs_qp_attr* attr);
/* These four take the codes of the InfiniBand specification. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_min_rnr_timer(struct doca_verbs_qp_attr* attr,
                                                                    uint16_t value);
DOCA_EXPERIMENTAL uint16_t
doca_verbs_qp_attr_get_min_rnr_timer(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_ack_timeout(struct doca_verbs_qp_attr* attr,
                                                                  uint16_t value);
DOCA_EXPERIMENTAL uint16_t
doca_verbs_qp_attr_get_ack_timeout(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_retry_cnt(struct doca_verbs_qp_attr* attr,
                                                                uint16_t value);
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_retry_cnt(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_rnr_retry(struct doca_verbs_qp_attr* attr,
                                                                uint16_t value);
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_rnr_retry(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_max_rd_atomic(struct doca_verbs_qp_attr* attr,
                                                                    uint8_t value);
DOCA_EXPERIMENTAL uint8_t
doca_verbs_qp_attr_get_max_rd_atomic(const struct doca_verbs_qp_attr* attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_attr_set_max_dest_rd_atomic(struct doca_verbs_qp_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL uint8_t
doca_verbs_qp_attr_get_max_dest_rd_atomic(const struct doca_verbs_qp_attr* attr);

/* RTR needs AH_ATTR, DEST_QP_NUM, PATH_MTU and RQ_PSN, and RTS needs SQ_PSN. INVALID_VALUE,
 * changing nothing, if one is missing, a value is out of range, or there is no such transition. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_modify(struct doca_verbs_qp* qp,
                                                    struct doca_verbs_qp_attr* attr, int attr_mask);
/* `init_attr` gets the sizes that the queues really have. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_query(struct doca_verbs_qp* qp,
                                                   struct doca_verbs_qp_attr* attr,
                                                   struct doca_verbs_qp_init_attr* init_attr);

/* ---- The datapath on the DPA ---- */

/* A started completion context in place of a completion queue. It needs the external datapath. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_dpa_completion(
    struct doca_verbs_qp_init_attr* attr, struct doca_dpa_completion* dpa_completion);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_dpa_completion(
    struct doca_verbs_qp_init_attr* attr, struct doca_dpa_completion* dpa_completion);

/* For doca_dpa_dev_verbs.h. The queue needs the external datapath, and its handle lasts as long as
 * it does. Device code can address its rings if they are in umems from doca_umem_dpa_create. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_get_dpa_handle(struct doca_verbs_qp* qp,
                                                            struct doca_dpa* dpa,
                                                            doca_dpa_dev_verbs_qp_t* dpa_handle);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_get_dpa_handle(struct doca_verbs_srq* srq,
                                                             struct doca_dpa* dpa,
                                                             doca_dpa_dev_verbs_srq_t* dpa_handle);

/* ---- Ethernet queues ----
 *
 * They send and receive whole frames, and are ready when they are made. One for the DPA has an
 * external datapath and a DPA completion context. One for the host has a completion queue, and is
 * driven through doca_verbs_bridge.h. A receive queue gets what doca_flow.h steers to it. */

DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_create(struct doca_verbs_eth_sq_init_attr** attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_destroy(struct doca_verbs_eth_sq_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_pd(
    struct doca_verbs_eth_sq_init_attr* attr, struct doca_verbs_pd* value);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_wr_num(struct doca_verbs_eth_sq_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_max_sges(struct doca_verbs_eth_sq_init_attr* attr, uint32_t value);
/* Only steering on the way out would use it, and doca-flow has none here. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_queue_id(struct doca_verbs_eth_sq_init_attr* attr, uint16_t value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_user_index(
    struct doca_verbs_eth_sq_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_ts_source_type(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_cq(
    struct doca_verbs_eth_sq_init_attr* attr, struct doca_verbs_cq* value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_external_datapath_en(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t value);
/* For every frame: the IPv4 header's checksum, and TCP's or UDP's. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_l3_chksum_offload(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_l4_chksum_offload(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t value);
/* The context must be started. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_dpa(struct doca_verbs_eth_sq_init_attr* attr, struct doca_dpa* dpa);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_dpa_completion(
    struct doca_verbs_eth_sq_init_attr* attr, struct doca_dpa_completion* dpa_completion);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_create(struct doca_verbs_context* context,
                                                        struct doca_verbs_eth_sq_init_attr* attr,
                                                        struct doca_verbs_eth_sq** sq);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_destroy(struct doca_verbs_eth_sq* sq);
DOCA_EXPERIMENTAL uint32_t doca_verbs_eth_sq_get_sqn(const struct doca_verbs_eth_sq* sq);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_get_dpa_handle(
    struct doca_verbs_eth_sq* sq, struct doca_dpa* dpa, doca_dpa_dev_verbs_eth_sq_t* dpa_handle);

DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_create(struct doca_verbs_eth_rq_init_attr** attr);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_destroy(struct doca_verbs_eth_rq_init_attr* attr);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_pd(
    struct doca_verbs_eth_rq_init_attr* attr, struct doca_verbs_pd* value);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_wr_num(struct doca_verbs_eth_rq_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_max_sges(struct doca_verbs_eth_rq_init_attr* attr, uint32_t value);
/* What doca-flow calls the queue. No two of a device's receive queues have the same. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_queue_id(struct doca_verbs_eth_rq_init_attr* attr, uint16_t value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_user_index(
    struct doca_verbs_eth_rq_init_attr* attr, uint32_t value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_ts_source_type(
    struct doca_verbs_eth_rq_init_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_cq(
    struct doca_verbs_eth_rq_init_attr* attr, struct doca_verbs_cq* value);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_external_datapath_en(
    struct doca_verbs_eth_rq_init_attr* attr, uint8_t value);
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_dpa(struct doca_verbs_eth_rq_init_attr* attr, struct doca_dpa* dpa);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_dpa_completion(
    struct doca_verbs_eth_rq_init_attr* attr, struct doca_dpa_completion* dpa_completion);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_create(struct doca_verbs_context* context,
                                                        struct doca_verbs_eth_rq_init_attr* attr,
                                                        struct doca_verbs_eth_rq** rq);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_destroy(struct doca_verbs_eth_rq* rq);
DOCA_EXPERIMENTAL uint32_t doca_verbs_eth_rq_get_rqn(const struct doca_verbs_eth_rq* rq);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_get_dpa_handle(
    struct doca_verbs_eth_rq* rq, struct doca_dpa* dpa, doca_dpa_dev_verbs_eth_rq_t* dpa_handle);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_VERBS_H_ */
