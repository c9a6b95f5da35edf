// libibverbs' requests and completions, on our queues.
#include <doca_verbs_bridge.h>

#include "doca/verbs/qp.h"
#include "runtime/doca_guard.h"
#include "runtime/environment.h"
#include "runtime/verbs_work.h"

using namespace softdpa;
using runtime::verbs_errno;

namespace {

/// A wait is the driver's own opcode, with the queue's number for a key and the count for an
/// address.
Status add_send(doca::VerbsQp& qp, nic::HostQp::Batch& batch, const ibv_send_wr& wr) {
  std::vector<u8> inline_data;
  nic::SendRequest request = wr.opcode != IBV_WR_DRIVER1
                                 ? runtime::request_of(wr, inline_data)
                                 : nic::SendRequest{.opcode = nic::WqeOpcode::wait,
                                                    .key = wr.wr.rdma.rkey,
                                                    .operand = wr.wr.rdma.remote_addr};
  request.flags = runtime::wqe_flags(wr.send_flags, qp.init().signal_all != 0);
  runtime::log().write(LogLevel::trace, "post: {} on QP {:#x}, with the ID {}",
                       name_of(request.opcode), qp.queue().number(), wr.wr_id);
  return runtime::add_request(qp.host(), batch, wr.wr_id, request);
}

}  // namespace

int doca_verbs_bridge_post_send(doca_verbs_qp* qp, ibv_send_wr* wr, ibv_send_wr** bad_wr) {
  return runtime::post_sends(
      wr, bad_wr, [&]() -> auto& { return live(qp).host(); },
      [&](auto& batch, const ibv_send_wr& each) { return add_send(live(qp), batch, each); });
}

int doca_verbs_bridge_post_recv(doca_verbs_qp* qp, ibv_recv_wr* wr, ibv_recv_wr** bad_wr) {
  return runtime::post_receives(
      wr, bad_wr, [&](u64 id, auto sges) { return live(qp).host().post_receive(id, sges); });
}

int doca_verbs_bridge_post_srq_recv(doca_verbs_srq* srq, ibv_recv_wr* wr, ibv_recv_wr** bad_wr) {
  return runtime::post_receives(wr, bad_wr,
                                [&](u64 id, auto sges) { return live(srq).host().post(id, sges); });
}

int doca_verbs_bridge_poll_cq(doca_verbs_cq* cq, int num_entries, ibv_wc* wc) {
  int count = 0;
  const int error = verbs_errno([&] {
    count = runtime::poll_completions(live(cq).host(), num_entries, &required(wc));
    for (const ibv_wc& each : std::span(wc, count)) {
      runtime::log().write(LogLevel::trace, "poll: status {} on QP {:#x}, with the ID {}",
                           static_cast<int>(each.status), each.qp_num, each.wr_id);
    }
  });
  return error == 0 ? count : -error;
}

uint32_t doca_verbs_bridge_get_current_cq_ci(const doca_verbs_cq* cq) {
  return guarded_value(0U, [&] { return live(cq).host().consumed(); });
}

int doca_verbs_bridge_set_wait_cq_pi_wr(doca_verbs_cq* cq, uint32_t pi, ibv_send_wr* wr) {
  return verbs_errno([&] {
    required(wr).wr.rdma = {pi, live(cq).queue().number()};
    wr->opcode = IBV_WR_DRIVER1;
    wr->sg_list = nullptr;
    wr->num_sge = 0;
  });
}
