// Making and destroying queue pairs.
#include "ether/ethernet.h"
#include "objects.h"

namespace softdpa::verbs {
namespace {

constexpr u64 known_operations = 2 * IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD - 1;

roce::Service service_of(ibv_qp_type type) {
  if (type == IBV_QPT_RC) return roce::Service::rc;
  if (type == IBV_QPT_UC || type == IBV_QPT_RAW_PACKET) return roce::Service::uc;
  if (type == IBV_QPT_UD) return roce::Service::ud;
  fail(Status::not_supported,
       "there are RC, UC, UD and raw packet queue pairs, but none of type {}",
       static_cast<int>(type));
}

nic::HostQpConfig config_of(Qp& qp, const ibv_qp_init_attr_ex& attributes) {
  const roce::Service service = service_of(attributes.qp_type);
  check_bits(attributes.comp_mask,
             IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
             "comp_mask");
  if ((attributes.comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS) != 0) {
    check_bits(attributes.create_flags, IBV_QP_CREATE_BLOCK_SELF_MCAST_LB, "flag");
  }
  if (qp.extended) check_bits(attributes.send_ops_flags, known_operations, "operation");

  Cq& send_cq = cq_of(attributes.send_cq);
  Cq& receive_cq = cq_of(attributes.recv_cq);
  Srq* const shared = attributes.srq == nullptr ? nullptr : &verbs_object<Srq>(attributes.srq);
  qp.use(send_cq);
  qp.use(receive_cq);
  if (shared != nullptr) qp.use(*shared);
  const ibv_qp_cap& cap = attributes.cap;
  const nic::HostQpConfig config{.service = service,
                                 .capacity = {cap.max_send_wr, cap.max_recv_wr, cap.max_send_sge,
                                              cap.max_recv_sge, cap.max_inline_data},
                                 .send_cq = &send_cq.queue,
                                 .receive_cq = &receive_cq.queue,
                                 .shared_receives = shared == nullptr ? nullptr : &shared->queue,
                                 .events = &qp.async};
  if (attributes.qp_type != IBV_QPT_RAW_PACKET) return config;
  return ether::raw(runtime::domain_of(attributes.pd), config);
}

ibv_qp* create_qp(const ibv_qp_init_attr_ex& attributes, ibv_qp_cap& granted) {
  service_of(attributes.qp_type);
  if ((attributes.comp_mask & IBV_QP_INIT_ATTR_PD) == 0)
    fail(Status::invalid_value, "comp_mask lacks IBV_QP_INIT_ATTR_PD");
  auto* const qp = new Qp(verbs_object<Pd>(attributes.pd), attributes);
  granted = qp->capacity();
  return &qp->qp_base;
}

ibv_qp* create_qp_ex(ibv_context*, ibv_qp_init_attr_ex* attributes) {
  return verbs_pointer([&] { return create_qp(required(attributes), attributes->cap); });
}

}  // namespace

Qp::Qp(Pd& in, const ibv_qp_init_attr_ex& attributes)
    : ibv_qp_ex{{in.context, attributes.qp_context, &in, attributes.send_cq, attributes.recv_cq,
                 attributes.srq}},
      Resource(in.owner(), "queue pair"),
      extended((attributes.comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) != 0),
      signal_all(attributes.sq_sig_all != 0),
      async(in.owner(), {.element = {.qp = &qp_base}}),
      queue(in.domain, config_of(*this, attributes)) {
  use(in);
  qp_base.handle = qp_base.qp_num = queue.number();
  qp_base.qp_type = attributes.qp_type;
  add_wr_operations(*this);
}

ibv_qp_cap Qp::capacity() const {
  const nic::QpCapacity& has = queue.capacity();
  return {has.sends, has.receives, has.send_sges, has.receive_sges, has.inline_bytes};
}

void add_qp_operations(verbs_context& table) {
  table.create_qp_ex = create_qp_ex;
}

}  // namespace softdpa::verbs

using namespace softdpa;
using namespace softdpa::verbs;

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return verbs_pointer([&] {
    auto& [context, send_cq, receive_cq, srq, capacity, type, signal_all] = required(attributes);
    return create_qp(
        {context, send_cq, receive_cq, srq, capacity, type, signal_all, IBV_QP_INIT_ATTR_PD, pd},
        capacity);
  });
}

ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp* qp) {
  return verbs_pointer([&] { return qp_of(qp).extended ? &qp_of(qp) : nullptr; });
}

int ibv_destroy_qp(ibv_qp* qp) {
  return verbs_errno([&] { qp_of(qp).destroy(); });
}

/// Only the last bytes of a message are sure to arrive after the rest.
int ibv_query_qp_data_in_order(ibv_qp*, ibv_wr_opcode, u32) {
  return 0;
}

// Programs try these two as a matter of course, so the refusal is not logged.

int ibv_query_ece(ibv_qp*, ibv_ece*) {
  return errno = EOPNOTSUPP;
}

int ibv_set_ece(ibv_qp*, ibv_ece*) {
  return errno = EOPNOTSUPP;
}
