/* Between doca-verbs and libibverbs: its objects, and its work requests and completions on queues
 * without an external datapath. Library: doca-verbs. */
#ifndef DOCA_VERBS_BRIDGE_H_
#define DOCA_VERBS_BRIDGE_H_

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_verbs.h>
#include <infiniband/verbs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens the device. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_context_create(
    struct ibv_device* device, uint32_t flags, struct doca_verbs_context** context);
/* What is imported stays the program's, and must outlive what is made from it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_context_import(
    struct ibv_context* ibv_context, uint32_t flags, struct doca_verbs_context** context);
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_pd_import(struct ibv_pd* ibv_pd,
                                                                 struct doca_verbs_pd** pd);

/* These stay doca-verbs' own. The first name is inferred. */
DOCA_EXPERIMENTAL struct ibv_context* doca_verbs_bridge_get_ibv_ctx(
    const struct doca_verbs_context* context);
DOCA_EXPERIMENTAL struct ibv_pd* doca_verbs_bridge_verbs_pd_get_ibv_pd(
    const struct doca_verbs_pd* pd);

/* As their namesakes in libibverbs: 0, or an errno. The third is inferred. */
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_send(struct doca_verbs_qp* qp, struct ibv_send_wr* wr,
                                                  struct ibv_send_wr** bad_wr);
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_recv(struct doca_verbs_qp* qp, struct ibv_recv_wr* wr,
                                                  struct ibv_recv_wr** bad_wr);
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_srq_recv(struct doca_verbs_srq* srq,
                                                      struct ibv_recv_wr* wr,
                                                      struct ibv_recv_wr** bad_wr);
/* The same for Ethernet queues. Both names are inferred. */
DOCA_EXPERIMENTAL int doca_verbs_bridge_eth_sq_post_send(struct doca_verbs_eth_sq* sq,
                                                         struct ibv_send_wr* wr,
                                                         struct ibv_send_wr** bad_wr);
DOCA_EXPERIMENTAL int doca_verbs_bridge_eth_rq_post_recv(struct doca_verbs_eth_rq* rq,
                                                         struct ibv_recv_wr* wr,
                                                         struct ibv_recv_wr** bad_wr);
/* The number of completions, or a negative number. */
DOCA_EXPERIMENTAL int doca_verbs_bridge_poll_cq(struct doca_verbs_cq* cq, int num_entries,
                                                struct ibv_wc* wc);

/* How many completions have been polled. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_bridge_get_current_cq_ci(const struct doca_verbs_cq* cq);
/* Makes `wr` a request that holds back its send queue until `cq` has produced `pi` completions in
 * all. It leaves wr_id, next and send_flags alone, and completes as IBV_WC_DRIVER1. Returns 0, or
 * an errno. */
DOCA_EXPERIMENTAL int doca_verbs_bridge_set_wait_cq_pi_wr(struct doca_verbs_cq* cq, uint32_t pi,
                                                          struct ibv_send_wr* wr);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_VERBS_BRIDGE_H_ */
