// The queues that an id makes for its user, and the states that it takes its QP through.
#include <rdma/rdma_verbs.h>

#include "objects.h"

namespace softdpa::rdmacm {
namespace {

void make_cq(Id& id, u32 entries, ibv_comp_channel*& channel, ibv_cq*& cq) {
  if (cq != nullptr) return;
  channel = ibv_create_comp_channel(id.verbs);
  if (channel != nullptr)
    cq = ibv_create_cq(id.verbs, std::max(entries, 1U), static_cast<rdma_cm_id*>(&id), channel, 0);
  if (cq == nullptr) fail_in_verbs("make a completion queue");
}

void destroy_cq(ibv_comp_channel*& channel, ibv_cq*& cq) {
  if (channel == nullptr) return;  // It is the application's.
  if (cq != nullptr) ibv_destroy_cq(std::exchange(cq, nullptr));
  ibv_destroy_comp_channel(std::exchange(channel, nullptr));
}

void destroy_qp(Id& id) {
  if (id.qp != nullptr) ibv_destroy_qp(std::exchange(id.qp, nullptr));
  destroy_cq(id.send_cq_channel, id.send_cq);
  destroy_cq(id.recv_cq_channel, id.recv_cq);
}

ibv_pd* domain_for(const Id& id, ibv_pd* given) {
  if (id.verbs == nullptr)
    fail(Status::bad_state, "the id has no device until it is bound or resolved");
  if (given != nullptr && given->context != id.verbs)
    fail(Status::invalid_value, "the domain was not made on the id's `verbs`");
  return given != nullptr ? given : id.pd;
}

void create_qp(Id& id, ibv_qp_init_attr_ex& attributes) {
  if (id.qp != nullptr) fail(Status::bad_state, "the id has a QP already");
  attributes.pd =
      domain_for(id, (attributes.comp_mask & IBV_QP_INIT_ATTR_PD) != 0 ? attributes.pd : nullptr);
  attributes.comp_mask |= IBV_QP_INIT_ATTR_PD;
  try {
    if (attributes.srq == nullptr) attributes.srq = id.srq;
    if (attributes.send_cq == nullptr) {
      make_cq(id, attributes.cap.max_send_wr, id.send_cq_channel, id.send_cq);
      attributes.send_cq = id.send_cq;
    }
    if (attributes.recv_cq == nullptr) {
      ibv_srq_attr shared{attributes.cap.max_recv_wr};
      if (attributes.srq != nullptr) ibv_query_srq(attributes.srq, &shared);
      make_cq(id, shared.max_wr, id.recv_cq_channel, id.recv_cq);
      attributes.recv_cq = id.recv_cq;
    }
    id.qp = ibv_create_qp_ex(id.verbs, &attributes);
    if (id.qp == nullptr) fail_in_verbs("make the QP");
    id.qp_type = attributes.qp_type;
    id.move_qp(IBV_QPS_INIT);
    if (id.qp_type == IBV_QPT_UD) {
      id.move_qp(IBV_QPS_RTR);
      id.move_qp(IBV_QPS_RTS);
    }
  } catch (const Error&) {
    destroy_qp(id);
    throw;
  }
  id.pd = attributes.pd;
}

void create_srq(Id& id, ibv_srq_init_attr_ex& attributes) {
  if (id.srq != nullptr) fail(Status::bad_state, "the id has a shared receive queue already");
  attributes.pd =
      domain_for(id, (attributes.comp_mask & IBV_SRQ_INIT_ATTR_PD) != 0 ? attributes.pd : nullptr);
  attributes.comp_mask |= IBV_SRQ_INIT_ATTR_PD;
  id.srq = ibv_create_srq_ex(id.verbs, &attributes);
  if (id.srq == nullptr) fail_in_verbs("make the shared receive queue");
  id.pd = attributes.pd;
}

}  // namespace

int Id::describe_qp(ibv_qp_attr& attributes) const {
  const nic::QpAttributes agreed = connection->qp_attributes();
  attributes = {.qp_state = attributes.qp_state,
                .path_mtu = static_cast<ibv_mtu>(agreed.log_mtu - 7),
                .qkey = agreed.queue_key,
                .rq_psn = agreed.receive_psn,
                .sq_psn = agreed.send_psn,
                .dest_qp_num = agreed.peer_qp,
                .qp_access_flags = agreed.access,
                .ah_attr = runtime::address_of(agreed.route),
                .max_rd_atomic = initiator_depth,
                .max_dest_rd_atomic = responder_resources,
                .min_rnr_timer = peer_retries_for_ever ? agreed.not_ready_timer : u8{0},
                .port_num = 1,
                .timeout = agreed.timeout,
                .retry_cnt = agreed.retries,
                .rnr_retry = agreed.not_ready_retries};
  const bool datagram = qp_type == IBV_QPT_UD;
  const bool reliable = qp_type == IBV_QPT_RC;
  switch (attributes.qp_state) {
    case IBV_QPS_INIT:
      return IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
             (datagram ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
    case IBV_QPS_RTR:
      return IBV_QP_STATE |
             (datagram ? 0 : IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN) |
             (reliable ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0);
    case IBV_QPS_RTS:
      return IBV_QP_STATE | IBV_QP_SQ_PSN |
             (reliable
                  ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC
                  : 0);
    default:
      return IBV_QP_STATE;
  }
}

void Id::move_qp(ibv_qp_state state) const {
  if (qp == nullptr) return;
  ibv_qp_attr attributes{.qp_state = state};
  const int mask = describe_qp(attributes);
  if (ibv_modify_qp(qp, &attributes, mask) != 0) fail_in_verbs("change the QP's state");
}

}  // namespace softdpa::rdmacm

using namespace softdpa;
using namespace softdpa::rdmacm;

int rdma_init_qp_attr(rdma_cm_id* id, ibv_qp_attr* attributes, int* mask) {
  return verbs_sign([&] { required(mask) = id_of(id).describe_qp(required(attributes)); });
}

int rdma_create_qp_ex(rdma_cm_id* id, ibv_qp_init_attr_ex* attributes) {
  return verbs_sign([&] { create_qp(id_of(id), required(attributes)); });
}

int rdma_create_qp(rdma_cm_id* id, ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return verbs_sign([&] {
    const auto& [context, send_cq, receive_cq, srq, capacity, type, signal_all] =
        required(attributes);
    ibv_qp_init_attr_ex all{context, send_cq,    receive_cq,          srq, capacity,
                            type,    signal_all, IBV_QP_INIT_ATTR_PD, pd};
    create_qp(id_of(id), all);
    *attributes = {all.qp_context, all.send_cq, all.recv_cq,   all.srq,
                   all.cap,        all.qp_type, all.sq_sig_all};
  });
}

void rdma_destroy_qp(rdma_cm_id* id) {
  verbs_sign([&] { destroy_qp(id_of(id)); });
}

int rdma_create_srq_ex(rdma_cm_id* id, ibv_srq_init_attr_ex* attributes) {
  return verbs_sign([&] { create_srq(id_of(id), required(attributes)); });
}

int rdma_create_srq(rdma_cm_id* id, ibv_pd* pd, ibv_srq_init_attr* attributes) {
  return verbs_sign([&] {
    ibv_srq_init_attr_ex all{required(attributes).srq_context, attributes->attr,
                             IBV_SRQ_INIT_ATTR_PD, IBV_SRQT_BASIC, pd};
    create_srq(id_of(id), all);
    attributes->attr = all.attr;
  });
}

void rdma_destroy_srq(rdma_cm_id* id) {
  verbs_sign([&] {
    if (id_of(id).srq != nullptr) ibv_destroy_srq(std::exchange(id->srq, nullptr));
  });
}
