#include "queues.h"

namespace softdpa::flex {
class Qp;
}

struct flexio_qp : softdpa::Handle<softdpa::flex::Qp> {};

namespace softdpa::flex {
namespace {

u32 access_of(const flexio_qp_attr& attributes) {
  const auto allows = [&](int operation, u32 access) {
    return (attributes.ops_flag & operation) != 0 ? access : 0;
  };
  return (attributes.qp_access_mask & nic::access::all) |
         allows(FLEXIO_QP_WR_RDMA_WRITE, nic::access::remote_write) |
         allows(FLEXIO_QP_WR_RDMA_READ, nic::access::remote_read) |
         allows(FLEXIO_QP_WR_ATOMIC_CMP_AND_SWAP, nic::access::remote_atomic);
}

WorkQueue::Layout qp_layout(Process& process, ibv_context* context,
                            const flexio_qp_attr& attributes) {
  if (attributes.transport_type > FLEXIO_QPC_ST_UC)
    fail(Status::not_supported, "only the transports RC and UC are supported");
  const bool receives = attributes.rq_type == FLEXIO_QP_QPC_RQ_TYPE_REGULAR;
  if (!receives && attributes.rq_type != FLEXIO_QP_QPC_RQ_TYPE_ZERO_SIZE_RQ)
    fail(Status::not_supported, "shared receive queues are not supported");
  const u32 entries =
      receives ? depth_of("log_rq_depth", attributes.log_rq_depth, nic::max_queue_size) : 0;
  const u32 blocks = attributes.no_sq != 0
                         ? 0
                         : depth_of("log_sq_depth", attributes.log_sq_depth, nic::max_queue_size);
  const u64 receive_bytes = u64{entries} * nic::segment_size;
  const nic::Place rings = ring_at(process, "qp_wq_buff_qmem", attributes.qp_wq_buff_qmem,
                                   receive_bytes + u64{blocks} * nic::block_size);

  WorkQueue::Layout layout{queue_domain(process, context, attributes.pd)};
  nic::QpConfig& config = layout.config;
  config.service =
      attributes.transport_type == FLEXIO_QPC_ST_RC ? roce::Service::rc : roce::Service::uc;
  config.user_index = attributes.user_index & 0xffffff;
  config.send_ring = {rings.memory, rings.address + receive_bytes};
  config.send_blocks = blocks;
  if (blocks != 0) config.send_cq = cq_numbered(process, layout.domain, attributes.sq_cqn);
  if (!receives) return layout;
  config.receive_cq = cq_numbered(process, layout.domain, attributes.rq_cqn);
  layout.receives = {
      .ring = rings,
      .size = entries,
      .doorbell = ring_at(process, "qp_wq_dbr_qmem", attributes.qp_wq_dbr_qmem, sizeof(u32))};
  return layout;
}

roce::Route route_to_peer(const card::Function& function, const flexio_qp_attr& attributes) {
  const bool loops_back =
      attributes.fl != 0 || std::bit_cast<roce::Gid>(attributes.rgid_or_rip) == roce::Gid{};
  roce::Route route = runtime::route_of(function, {.grh = {.dgid = attributes.rgid_or_rip,
                                                           .sgid_index = attributes.gid_table_index,
                                                           .hop_limit = 64},
                                                   .is_global = 1});
  if (loops_back) route.destination = route.source;
  return route;
}

u8 small_attribute(std::string_view what, u32 value, u32 most) {
  if (value > most) fail(Status::invalid_value, "{} is at most {}, not {}", what, most, value);
  return value;
}

}  // namespace

class Qp final : public flexio_qp, public WorkQueue {
 public:
  Qp(Process& process, ibv_context* context, const flexio_qp_attr& attributes)
      : WorkQueue(process, qp_layout(process, context, attributes)),
        first_access_(access_of(attributes)) {}

  void modify(const flexio_qp_attr& given, const flexio_qp_attr_opt_param_mask& mask) {
    owner.core();
    const flexio_qp_state next = given.next_state;
    if (static_cast<u32>(next) > FLEXIO_QP_STATE_RTS && next != FLEXIO_QP_STATE_ERR)
      fail(Status::invalid_value, "{} is no FLEXIO_QP_STATE", static_cast<int>(next));
    nic::QpAttributes attributes = nic_queue().attributes();
    if (next == FLEXIO_QP_STATE_INIT) attributes.access = first_access_;
    if (next == FLEXIO_QP_STATE_INIT || next == FLEXIO_QP_STATE_RTR)
      attributes.access |= access_of(given);
    if (mask.qp_access_mask) attributes.access = access_of(given);
    if (next == FLEXIO_QP_STATE_RTR || mask.min_rnr_nak_timer)
      attributes.not_ready_timer =
          small_attribute("min_rnr_nak_timer", given.min_rnr_nak_timer, 31);
    if (next == FLEXIO_QP_STATE_RTR) {
      attributes.route = route_to_peer(function(), given);
      attributes.peer_qp = given.remote_qp_num;
      attributes.receive_psn = given.next_rcv_psn & roce::psn_mask;
      if (const u8 mtu = small_attribute("path_mtu", given.path_mtu, FLEXIO_QP_QPC_MTU_BYTES_4K))
        attributes.log_mtu = 7 + mtu;
    }
    if (next == FLEXIO_QP_STATE_RTS && nic_queue().state() == nic::QpState::ready_to_receive) {
      attributes.send_psn = given.next_send_psn & roce::psn_mask;
      attributes.retries = small_attribute("retry_count", given.retry_count, 7);
    }
    nic_queue().modify(static_cast<nic::QpState>(next), attributes);
  }

 private:
  const u32 first_access_;
};

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_qp_create(flexio_process* process, ibv_context* ibv_ctx, flexio_qp_attr* attr,
                               flexio_qp** qp) {
  return flexio_guarded([&] { make_on<Qp>(process, qp, ibv_ctx, required(attr)); });
}

flexio_status flexio_qp_modify(flexio_qp* qp, flexio_qp_attr* attr,
                               flexio_qp_attr_opt_param_mask* mask) {
  return flexio_guarded([&] {
    live(qp).modify(required(attr), mask == nullptr ? flexio_qp_attr_opt_param_mask{} : *mask);
  });
}

flexio_status flexio_qp_destroy(flexio_qp* qp) {
  return destroy_member(qp);
}

uint32_t flexio_qp_get_qp_num(flexio_qp* qp) {
  return guarded_id([&] { return live(qp).nic_queue().number(); });
}
