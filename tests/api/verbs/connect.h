#pragma once

#include <infiniband/verbs.h>

#include <initializer_list>

namespace softdpa::test {

inline constexpr int all_access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                  IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

/// Takes an RC queue pair to RTS, towards one on the same port. Returns 0 or an error number.
inline int connect_qp(ibv_qp* qp, uint32_t peer, uint8_t timeout = 14) {
  ibv_qp_attr all{.path_mtu = IBV_MTU_1024,
                  .rq_psn = 0xfffff0,
                  .sq_psn = 0xfffff0,
                  .dest_qp_num = peer,
                  .qp_access_flags = all_access,
                  .ah_attr = {.is_global = 1, .port_num = 1},
                  .max_rd_atomic = 16,
                  .max_dest_rd_atomic = 16,
                  .min_rnr_timer = 1,
                  .port_num = 1,
                  .timeout = timeout,
                  .retry_cnt = 7,
                  .rnr_retry = 7};
  ibv_query_gid(qp->context, 1, 0, &all.ah_attr.grh.dgid);
  const int masks[] = {IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
                       IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                           IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
                       IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                           IBV_QP_MAX_QP_RD_ATOMIC};
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    all.qp_state = state;
    if (const int error = ibv_modify_qp(qp, &all, IBV_QP_STATE | masks[state - IBV_QPS_INIT]))
      return error;
  }
  return 0;
}

}  // namespace softdpa::test
