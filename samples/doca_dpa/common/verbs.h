/* A DOCA Verbs QP whose rings lie in DPA memory, and whose completions go to a DPA thread. */
#pragma once

#include <doca_uar.h>
#include <doca_umem.h>
#include <doca_verbs.h>
#include <doca_verbs_bridge.h>

#include "address.h"
#include "network.h"
#include "thread.h"

enum { QUEUE_DEPTH = 8, RING_BYTES = 4096, DOORBELL_BYTES = 64 };

struct verbs {
  struct doca_verbs_context* context;
  struct doca_verbs_pd* pd;
  struct network network;
  struct doca_uar* uar;
};

/* Reads the options -pf_dev and -rdma_dev. */
static inline struct verbs start_verbs(int argc, char** argv) {
  struct verbs made;
  const char *pf_name = option(argc, argv, "-pf_dev"), *rdma_name = option(argc, argv, "-rdma_dev");
  struct doca_dev* device = open_device(rdma_name != NULL ? rdma_name : pf_name);
  CHECK(doca_verbs_context_create(doca_dev_as_devinfo(device), DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE,
                                  &made.context));
  CHECK(doca_dev_close(device));
  CHECK(doca_verbs_pd_create(made.context, &made.pd));
  /* Memory that is registered with this device belongs to the QPs' protection domain. */
  CHECK(doca_verbs_pd_as_doca_dev(made.pd, &device));
  made.network = start_network(pf_name, device);
  CHECK(doca_uar_dpa_create(made.network.dpa, &made.uar));
  return made;
}

static inline void destroy_verbs(const struct verbs* verbs) {
  CHECK(doca_uar_destroy(verbs->uar));
  destroy_network(&verbs->network);
  CHECK(doca_verbs_pd_destroy(verbs->pd));
  CHECK(doca_verbs_context_destroy(verbs->context));
}

struct dpa_qp {
  doca_dpa_dev_uintptr_t memory;
  struct doca_umem *rings, *doorbell;
  struct doca_verbs_qp* qp;
  doca_dpa_dev_verbs_qp_t handle;
  struct qp_address address;
};

static inline struct dpa_qp create_qp(const struct verbs* verbs, const struct thread* thread) {
  struct dpa_qp made;
  struct doca_dpa* dpa = verbs->network.dpa;
  CHECK(doca_dpa_mem_alloc(dpa, RING_BYTES + DOORBELL_BYTES, &made.memory));
  CHECK(doca_umem_dpa_create(dpa, made.memory, RING_BYTES, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE,
                             &made.rings));
  CHECK(doca_umem_dpa_create(dpa, made.memory + RING_BYTES, DOORBELL_BYTES,
                             DOCA_ACCESS_FLAG_LOCAL_READ_WRITE, &made.doorbell));

  struct doca_verbs_qp_init_attr* attr;
  CHECK(doca_verbs_qp_init_attr_create(&attr));
  CHECK(doca_verbs_qp_init_attr_set_pd(attr, verbs->pd));
  CHECK(doca_verbs_qp_init_attr_set_qp_type(attr, DOCA_VERBS_QP_TYPE_RC));
  CHECK(doca_verbs_qp_init_attr_set_sq_wr(attr, QUEUE_DEPTH));
  CHECK(doca_verbs_qp_init_attr_set_rq_wr(attr, QUEUE_DEPTH));
  CHECK(doca_verbs_qp_init_attr_set_send_max_sges(attr, 1));
  CHECK(doca_verbs_qp_init_attr_set_receive_max_sges(attr, 1));
  CHECK(doca_verbs_qp_init_attr_set_external_datapath_en(attr, 1));
  CHECK(doca_verbs_qp_init_attr_set_external_umem(attr, made.rings, 0));
  CHECK(doca_verbs_qp_init_attr_set_external_dbr_umem(attr, made.doorbell, 0));
  CHECK(doca_verbs_qp_init_attr_set_external_uar(attr, verbs->uar));
  CHECK(doca_verbs_qp_init_attr_set_send_dpa_completion(attr, thread->completion));
  CHECK(doca_verbs_qp_init_attr_set_receive_dpa_completion(attr, thread->completion));
  CHECK(doca_verbs_qp_create(verbs->context, attr, &made.qp));
  CHECK(doca_verbs_qp_init_attr_destroy(attr));
  CHECK(doca_verbs_qp_get_dpa_handle(made.qp, dpa, &made.handle));

  union ibv_gid gid;
  if (ibv_query_gid(doca_verbs_bridge_get_ibv_ctx(verbs->context), 1, GID_INDEX, &gid) != 0) {
    check(DOCA_ERROR_DRIVER, "ibv_query_gid");
  }
  memcpy(made.address.gid, gid.raw, sizeof gid.raw);
  made.address.number = doca_verbs_qp_get_qpn(made.qp);
  return made;
}

static inline void connect_qp(const struct verbs* verbs, const struct dpa_qp* own,
                              const struct qp_address* peer) {
  struct doca_verbs_gid gid;
  struct doca_verbs_ah_attr* path;
  memcpy(gid.raw, peer->gid, sizeof gid.raw);
  CHECK(doca_verbs_ah_attr_create(verbs->context, &path));
  CHECK(doca_verbs_ah_attr_set_addr_type(path, DOCA_VERBS_ADDR_TYPE_IPv6));
  CHECK(doca_verbs_ah_attr_set_gid(path, gid));
  CHECK(doca_verbs_ah_attr_set_sgid_index(path, GID_INDEX));
  CHECK(doca_verbs_ah_attr_set_hop_limit(path, 64));

  struct doca_verbs_qp_attr* attr;
  CHECK(doca_verbs_qp_attr_create(&attr));
  CHECK(doca_verbs_qp_attr_set_next_state(attr, DOCA_VERBS_QP_STATE_INIT));
  CHECK(doca_verbs_qp_attr_set_port_num(attr, 1));
  CHECK(doca_verbs_qp_attr_set_allow_remote_write(attr, 1));
  CHECK(doca_verbs_qp_modify(
      own->qp, attr,
      DOCA_VERBS_QP_ATTR_NEXT_STATE | DOCA_VERBS_QP_ATTR_PORT_NUM | DOCA_VERBS_QP_ATTR_PKEY_INDEX |
          DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE | DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ));

  CHECK(doca_verbs_qp_attr_set_next_state(attr, DOCA_VERBS_QP_STATE_RTR));
  CHECK(doca_verbs_qp_attr_set_ah_attr(attr, path));
  CHECK(doca_verbs_qp_attr_set_dest_qp_num(attr, peer->number));
  CHECK(doca_verbs_qp_attr_set_path_mtu(attr, DOCA_MTU_SIZE_1K_BYTES));
  CHECK(doca_verbs_qp_attr_set_min_rnr_timer(attr, 1));
  CHECK(doca_verbs_qp_modify(own->qp, attr,
                             DOCA_VERBS_QP_ATTR_NEXT_STATE | DOCA_VERBS_QP_ATTR_AH_ATTR |
                                 DOCA_VERBS_QP_ATTR_DEST_QP_NUM | DOCA_VERBS_QP_ATTR_PATH_MTU |
                                 DOCA_VERBS_QP_ATTR_RQ_PSN | DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER));

  CHECK(doca_verbs_qp_attr_set_next_state(attr, DOCA_VERBS_QP_STATE_RTS));
  CHECK(doca_verbs_qp_attr_set_ack_timeout(attr, 18));
  CHECK(doca_verbs_qp_attr_set_retry_cnt(attr, 7));
  CHECK(doca_verbs_qp_attr_set_rnr_retry(attr, 7));
  CHECK(doca_verbs_qp_modify(own->qp, attr,
                             DOCA_VERBS_QP_ATTR_NEXT_STATE | DOCA_VERBS_QP_ATTR_SQ_PSN |
                                 DOCA_VERBS_QP_ATTR_ACK_TIMEOUT | DOCA_VERBS_QP_ATTR_RETRY_CNT |
                                 DOCA_VERBS_QP_ATTR_RNR_RETRY));
  CHECK(doca_verbs_qp_attr_destroy(attr));
  CHECK(doca_verbs_ah_attr_destroy(path));
}

static inline void destroy_qp(const struct verbs* verbs, const struct dpa_qp* own) {
  CHECK(doca_verbs_qp_destroy(own->qp));
  CHECK(doca_umem_destroy(own->doorbell));
  CHECK(doca_umem_destroy(own->rings));
  CHECK(doca_dpa_mem_free(verbs->network.dpa, own->memory));
}
