// For benchmarks of many queue pairs.
#pragma once

#include <unistd.h>

#include <fstream>
#include <stdexcept>

#include "api/verbs/connect.h"

namespace softdpa::bench {

inline void require_verbs(bool succeeded) {
  if (!succeeded) throw std::runtime_error("a verbs call failed");
}

inline double resident_bytes() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize();
}

/// Copies the first word of the region to its second, or with no region, nothing.
inline void write_and_wait(ibv_qp* qp, const ibv_mr* region) {
  ibv_send_wr request{.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED};
  ibv_sge word{};
  if (region != nullptr) {
    word = {reinterpret_cast<uint64_t>(region->addr), 8, region->lkey};
    request.sg_list = &word;
    request.num_sge = 1;
    request.wr.rdma = {word.addr + 8, region->rkey};
  }
  ibv_send_wr* bad = nullptr;
  ibv_wc completion{};
  require_verbs(ibv_post_send(qp, &request, &bad) == 0);
  while (ibv_poll_cq(qp->send_cq, 1, &completion) == 0) continue;
  require_verbs(completion.status == IBV_WC_SUCCESS);
}

/// The first device, open until the process ends.
struct Verbs {
  static constexpr uint32_t depth = 16;

  Verbs() {
    ibv_device** const devices = ibv_get_device_list(nullptr);
    require_verbs(devices != nullptr);
    ibv_context* const context = ibv_open_device(devices[0]);
    ibv_free_device_list(devices);
    pd = ibv_alloc_pd(context);
    cq = ibv_create_cq(context, depth, nullptr, nullptr, 0);
  }

  ibv_qp* connect_to_itself() const {
    ibv_qp_init_attr attributes{
        .send_cq = cq, .recv_cq = cq, .cap = {depth, depth, 1, 1}, .qp_type = IBV_QPT_RC};
    ibv_qp* const qp = ibv_create_qp(pd, &attributes);
    require_verbs(qp != nullptr && test::connect_qp(qp, qp->qp_num) == 0);
    return qp;
  }

  ibv_pd* pd;
  ibv_cq* cq;
};

}  // namespace softdpa::bench
