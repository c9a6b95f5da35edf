// Making queue pairs, and taking them through their states.
#include "ether/ethernet.h"
#include "objects.h"

namespace softdpa::verbs {
namespace {

using nic::QpState;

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

/// The attributes that a transition needs, and those that it may have too.
struct Masks {
  int required = 0;
  int optional = 0;
};

Masks masks_for(ibv_qp_type type, ibv_qp_state from, ibv_qp_state to) {
  if (type == IBV_QPT_RAW_PACKET)
    return {from == IBV_QPS_RESET && to == IBV_QPS_INIT ? IBV_QP_PORT : 0};
  const auto if_rc = [&](int mask) { return type == IBV_QPT_RC ? mask : 0; };
  const auto if_connected = [&](int mask) { return type != IBV_QPT_UD ? mask : 0; };
  const int rights = type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;
  const int retries =
      IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
  const int responder = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
  const int identity = IBV_QP_PKEY_INDEX | IBV_QP_PORT | rights;
  switch (to) {
    case IBV_QPS_INIT:
      return {from == IBV_QPS_RESET ? identity : 0, identity};
    case IBV_QPS_RTR:
      return {if_connected(IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN) |
                  if_rc(responder),
              IBV_QP_PKEY_INDEX | rights};
    case IBV_QPS_RTS:
      return {from == IBV_QPS_RTR ? IBV_QP_SQ_PSN | if_rc(retries) : 0,
              rights | if_rc(IBV_QP_MIN_RNR_TIMER) | if_connected(IBV_QP_PATH_MIG_STATE)};
    case IBV_QPS_SQD:
      return {0, from == IBV_QPS_SQD ? identity | if_rc(retries | responder)
                                     : IBV_QP_EN_SQD_ASYNC_NOTIFY};
    default:
      return {};
  }
}

std::string names_of(int mask) {
  constexpr std::string_view names[] = {"STATE",
                                        "CUR_STATE",
                                        "EN_SQD_ASYNC_NOTIFY",
                                        "ACCESS_FLAGS",
                                        "PKEY_INDEX",
                                        "PORT",
                                        "QKEY",
                                        "AV",
                                        "PATH_MTU",
                                        "TIMEOUT",
                                        "RETRY_CNT",
                                        "RNR_RETRY",
                                        "RQ_PSN",
                                        "MAX_QP_RD_ATOMIC",
                                        "ALT_PATH",
                                        "MIN_RNR_TIMER",
                                        "SQ_PSN",
                                        "MAX_DEST_RD_ATOMIC",
                                        "PATH_MIG_STATE",
                                        "CAP",
                                        "DEST_QPN"};
  std::string text;
  for (u32 bit = 0; bit < 32; ++bit) {
    if ((mask >> bit & 1) == 0) continue;
    if (!text.empty()) text += " | ";
    text += bit < std::size(names) ? fmt::format("IBV_QP_{}", names[bit])
                                   : fmt::format("{:#x}", 1U << bit);
  }
  return text;
}

void check_mask(ibv_qp_type type, QpState from, QpState to, int mask) {
  const Masks masks =
      masks_for(type, static_cast<ibv_qp_state>(from), static_cast<ibv_qp_state>(to));
  if (const int missing = masks.required & ~mask) {
    fail(Status::invalid_value, "going from {} to {} needs {} too", name_of(from), name_of(to),
         names_of(missing));
  }
  if (const int extra =
          mask & ~(masks.required | masks.optional | IBV_QP_STATE | IBV_QP_CUR_STATE)) {
    fail(Status::invalid_value, "going from {} to {}, this type of QP does not take {}",
         name_of(from), name_of(to), names_of(extra));
  }
}

ibv_qp_attr merged(ibv_qp_attr all, const ibv_qp_attr& given, int mask) {
  const auto take = [&](int bit, auto field) {
    if ((mask & bit) != 0) all.*field = given.*field;
  };
  all.en_sqd_async_notify = 0;
  take(IBV_QP_EN_SQD_ASYNC_NOTIFY, &ibv_qp_attr::en_sqd_async_notify);
  take(IBV_QP_ACCESS_FLAGS, &ibv_qp_attr::qp_access_flags);
  take(IBV_QP_PKEY_INDEX, &ibv_qp_attr::pkey_index);
  take(IBV_QP_PORT, &ibv_qp_attr::port_num);
  take(IBV_QP_QKEY, &ibv_qp_attr::qkey);
  take(IBV_QP_AV, &ibv_qp_attr::ah_attr);
  take(IBV_QP_PATH_MTU, &ibv_qp_attr::path_mtu);
  take(IBV_QP_TIMEOUT, &ibv_qp_attr::timeout);
  take(IBV_QP_RETRY_CNT, &ibv_qp_attr::retry_cnt);
  take(IBV_QP_RNR_RETRY, &ibv_qp_attr::rnr_retry);
  take(IBV_QP_RQ_PSN, &ibv_qp_attr::rq_psn);
  take(IBV_QP_MAX_QP_RD_ATOMIC, &ibv_qp_attr::max_rd_atomic);
  take(IBV_QP_MIN_RNR_TIMER, &ibv_qp_attr::min_rnr_timer);
  take(IBV_QP_SQ_PSN, &ibv_qp_attr::sq_psn);
  take(IBV_QP_MAX_DEST_RD_ATOMIC, &ibv_qp_attr::max_dest_rd_atomic);
  take(IBV_QP_DEST_QPN, &ibv_qp_attr::dest_qp_num);
  return all;
}

nic::QpAttributes attributes_of(const card::Function& function, const ibv_qp_attr& all, int mask) {
  if ((mask & IBV_QP_PORT) != 0) check_port(all.port_num);
  if (all.pkey_index != 0)
    fail(Status::invalid_value, "a RoCE port has only partition key 0, not {}", all.pkey_index);
  if ((mask & IBV_QP_PATH_MTU) != 0 &&
      (all.path_mtu < IBV_MTU_256 || all.path_mtu > IBV_MTU_4096)) {
    fail(Status::invalid_value, "path_mtu is one of IBV_MTU_256 to IBV_MTU_4096");
  }
  const bool has_route = (mask & IBV_QP_AV) != 0 || all.ah_attr.is_global != 0;
  return {.access = all.qp_access_flags & nic::access::all,
          .queue_key = all.qkey,
          .route = has_route ? runtime::route_of(function, all.ah_attr) : roce::Route{},
          .peer_qp = all.dest_qp_num,
          .receive_psn = all.rq_psn,
          .log_mtu = u8(all.path_mtu == 0 ? 12 : 7 + all.path_mtu),
          .served_fetches = all.max_dest_rd_atomic,
          .not_ready_timer = all.min_rnr_timer,
          .send_psn = all.sq_psn,
          .timeout = all.timeout,
          .retries = all.retry_cnt,
          .not_ready_retries = all.rnr_retry,
          .fetches = all.max_rd_atomic,
          .report_drained = all.en_sqd_async_notify != 0};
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

int ibv_modify_qp(ibv_qp* handle, ibv_qp_attr* attributes, int mask) {
  return verbs_errno([&] {
    Qp& qp = qp_of(handle);
    const std::lock_guard lock(qp.modifying);
    const ibv_qp_attr all = merged(qp.current, required(attributes), mask);
    const QpState from = qp.queue.queue().state();
    const QpState to =
        (mask & IBV_QP_STATE) != 0 ? static_cast<QpState>(attributes->qp_state) : from;
    check_mask(handle->qp_type, from, to, mask);
    qp.queue.modify(to, attributes_of(qp.owner().function(), all, mask));
    qp.current = to == QpState::reset ? ibv_qp_attr{} : all;
    handle->state = static_cast<ibv_qp_state>(to);
  });
}

int ibv_query_qp(ibv_qp* handle, ibv_qp_attr* attributes, int /*mask*/, ibv_qp_init_attr* initial) {
  return verbs_errno([&] {
    Qp& qp = qp_of(handle);
    const std::lock_guard lock(qp.modifying);
    const nic::QueuePair& queue = qp.queue.queue();
    const nic::QpAttributes now = queue.attributes();
    ibv_qp_attr& all = required(attributes) = qp.current;
    handle->state = all.qp_state = all.cur_qp_state = static_cast<ibv_qp_state>(queue.state());
    all.cap = qp.capacity();
    all.rq_psn = now.receive_psn;
    all.sq_psn = now.send_psn;
    all.sq_draining = queue.counts().draining;
    if (initial == nullptr) return;
    *initial = {handle->qp_context, handle->send_cq, handle->recv_cq, handle->srq, all.cap,
                handle->qp_type,    qp.signal_all};
  });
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
