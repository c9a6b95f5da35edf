// Taking queue pairs through their states.
#include "objects.h"

namespace softdpa::verbs {
namespace {

using nic::QpState;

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
}  // namespace softdpa::verbs

using namespace softdpa;
using namespace softdpa::verbs;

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
