#pragma once

#include <vector>

#include "base/types.h"
#include "connect.h"

namespace softdpa::test {

struct Verbs : Pinned {
  explicit Verbs(size_t words = 1024) : memory(words) {
    ibv_device** const devices = ibv_get_device_list(nullptr);
    context = ibv_open_device(devices[0]);
    ibv_free_device_list(devices);
    pd = ibv_alloc_pd(context);
    mr = ibv_reg_mr(pd, memory.data(), words * sizeof(u64), all_access);
    channel = ibv_create_comp_channel(context);
    cq = ibv_create_cq(context, 64, this, channel, 0);
    ibv_qp_init_attr_ex attributes{
        .send_cq = cq,
        .recv_cq = cq,
        .cap = {8, 8, 2, 2, 64},
        .qp_type = IBV_QPT_RC,
        .sq_sig_all = 1,
        .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
        .pd = pd,
        .send_ops_flags = 0x7f};
    qp = ibv_create_qp_ex(context, &attributes);
  }
  ~Verbs() { ibv_close_device(context); }

  struct Card {
    u32 qp;
    u32 key;
    u64 address;
  };
  Card card() const { return {qp->qp_num, mr->rkey, reinterpret_cast<u64>(memory.data())}; }
  ibv_sge words(u32 first, u32 count) const {
    return {card().address + 8 * first, 8 * count, mr->lkey};
  }

  int post(ibv_wr_opcode opcode, ibv_sge local, const Card& peer) const {
    ibv_send_wr request{.sg_list = &local,
                        .num_sge = 1,
                        .opcode = opcode,
                        .wr = {.rdma = {peer.address, peer.key}}};
    ibv_send_wr* bad = nullptr;
    return ibv_post_send(qp, &request, &bad);
  }
  int receive(ibv_sge into) const {
    ibv_recv_wr request{.sg_list = &into, .num_sge = 1};
    ibv_recv_wr* bad = nullptr;
    return ibv_post_recv(qp, &request, &bad);
  }
  ibv_wc next() const {
    ibv_wc completion{};
    while (ibv_poll_cq(cq, 1, &completion) == 0) continue;
    return completion;
  }

  std::vector<u64> memory;
  ibv_context* context;
  ibv_pd* pd;
  ibv_mr* mr;
  ibv_comp_channel* channel;
  ibv_cq* cq;
  ibv_qp* qp;
};

}  // namespace softdpa::test
