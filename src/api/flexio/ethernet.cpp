#include "ether/ethernet.h"

#include "ether/devx.h"
#include "queues.h"

namespace softdpa::flex {
struct Sq;
struct Rq;
}  // namespace softdpa::flex

struct flexio_sq : softdpa::Handle<softdpa::flex::Sq> {};
struct flexio_rq : softdpa::Handle<softdpa::flex::Rq> {};

namespace softdpa::flex {
namespace {

WorkQueue::Layout raw_layout(const Process& process, ibv_context* context,
                             const flexio_wq_attr& attributes) {
  const nic::ProtectionDomain domain = queue_domain(process, context, attributes.pd);
  return {domain,
          ether::raw(domain, nic::QpConfig{.user_index = attributes.user_index & 0xffffff})};
}

WorkQueue::Layout sq_layout(Process& process, ibv_context* context, u32 cq,
                            const flexio_wq_attr& attributes) {
  if (attributes.log_wq_stride != 0 && attributes.log_wq_stride != 6)
    fail(Status::invalid_value, "an SQ's log_wq_stride is 0 or 6, not {}",
         attributes.log_wq_stride);
  WorkQueue::Layout layout = raw_layout(process, context, attributes);
  nic::QpConfig& config = layout.config;
  config.send_blocks = depth_of("log_wq_depth", attributes.log_wq_depth, nic::max_queue_size);
  config.send_ring = ring_at(process, "wq_ring_qmem", attributes.wq_ring_qmem,
                             u64{config.send_blocks} * nic::block_size);
  config.send_cq = cq_numbered(process, layout.domain, cq);
  return layout;
}

WorkQueue::Layout rq_layout(Process& process, ibv_context* context, u32 cq,
                            const flexio_wq_attr& attributes) {
  if (attributes.rq.wq_type != FLEXIO_WQ_TYPE_CYCLIC)
    fail(Status::not_supported, "only a cyclic RQ is supported");
  const u32 size = depth_of("log_wq_depth", attributes.log_wq_depth, nic::max_queue_size);
  const u32 stride = attributes.log_wq_stride == 0
                         ? nic::segment_size
                         : depth_of("log_wq_stride", attributes.log_wq_stride, 512);
  WorkQueue::Layout layout = raw_layout(process, context, attributes);
  layout.config.receive_cq = cq_numbered(process, layout.domain, cq);
  layout.config.strip_vlan = attributes.rq.vlan_strip_disable == 0;
  layout.receives = {
      .ring = ring_at(process, "wq_ring_qmem", attributes.wq_ring_qmem, u64{size} * stride),
      .size = size,
      .stride = stride,
      .doorbell = ring_at(process, "wq_dbr_qmem", attributes.wq_dbr_qmem, sizeof(u32))};
  return layout;
}

}  // namespace

struct Sq final : flexio_sq, WorkQueue {
  Sq(Process& process, ibv_context* context, u32 cq, const flexio_wq_attr& attributes)
      : WorkQueue(process, sq_layout(process, context, cq, attributes)) {
    nic_queue().connect({});
  }
};

struct Rq final : flexio_rq, WorkQueue {
  Rq(Process& process, ibv_context* context, u32 cq, const flexio_wq_attr& attributes)
      : WorkQueue(process, rq_layout(process, context, cq, attributes)),
        tir(ether::DevxObject::tir_of(nic_queue().number())) {
    nic_queue().connect({});
  }

  const std::unique_ptr<ether::DevxObject> tir;
};

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_sq_create(flexio_process* process, ibv_context* ibv_ctx, uint32_t cq_num,
                               const flexio_wq_attr* attr, flexio_sq** sq) {
  return flexio_guarded([&] { make_on<Sq>(process, sq, ibv_ctx, cq_num, required(attr)); });
}

flexio_status flexio_sq_destroy(flexio_sq* sq) {
  return destroy_member(sq);
}

uint32_t flexio_sq_get_wq_num(flexio_sq* sq) {
  return guarded_id([&] { return live(sq).nic_queue().number(); });
}

flexio_status flexio_rq_create(flexio_process* process, ibv_context* ibv_ctx, uint32_t cq_num,
                               const flexio_wq_attr* attr, flexio_rq** rq) {
  return flexio_guarded([&] { make_on<Rq>(process, rq, ibv_ctx, cq_num, required(attr)); });
}

flexio_status flexio_rq_destroy(flexio_rq* rq) {
  return destroy_member(rq);
}

uint32_t flexio_rq_get_wq_num(flexio_rq* rq) {
  return guarded_id([&] { return live(rq).nic_queue().number(); });
}

mlx5dv_devx_obj* flexio_rq_get_tir(flexio_rq* rq) {
  return guarded_value<mlx5dv_devx_obj*>(nullptr, [&] { return live(rq).tir.get(); });
}

flexio_status flexio_rq_set_err_state(flexio_rq* rq) {
  return flexio_guarded([&] { live(rq).nic_queue().modify(nic::QpState::error); });
}
