// Posting work: lists of requests, and the ibv_wr_* calls. A full queue is an answer and is not
// logged; any other refusal says why.
#include "objects.h"
#include "runtime/verbs_work.h"

namespace softdpa::verbs {
namespace {

using nic::WqeOpcode;
using runtime::append_inline;
using runtime::as_sges;
using runtime::commit;
using runtime::post_receives;
using runtime::wqe_flags;

nic::AddressVector destination_of(ibv_ah* ah, u32 qp, u32 queue_key) {
  nic::AddressVector vector = verbs_object<Ah>(ah).vector;
  vector.qp = vector.qp | (qp & roce::qpn_mask);
  vector.queue_key = queue_key;
  return vector;
}

/// Null unless the queue pair is raw.
const nic::EthernetSegment* offloads_of(Qp& qp, unsigned send_flags) {
  using Segment = nic::EthernetSegment;
  if (!qp.queue.is_raw()) return nullptr;
  qp.builder.offloads.checksums =
      (send_flags & IBV_SEND_IP_CSUM) != 0 ? Segment::ip_checksum | Segment::transport_checksum : 0;
  return &qp.builder.offloads;
}

Status add_request(Qp& qp, nic::HostQp::Batch& batch, u64 id, const nic::SendRequest& request) {
  const ibv_qp_type type = qp.qp_base.qp_type;
  if ((type == IBV_QPT_UD) != (request.destination != nullptr))
    fail(Status::invalid_value, "only datagrams, and all of them, take an address");
  return runtime::add_request(qp.queue, batch, id, request);
}

Status add_wr(Qp& qp, nic::HostQp::Batch& batch, const ibv_send_wr& wr) {
  WrBuilder& scratch = qp.builder;  // The batch's lock covers it.
  nic::SendRequest request = runtime::request_of(wr, scratch.inline_data);
  request.flags = wqe_flags(wr.send_flags, qp.signal_all);
  request.ethernet = offloads_of(qp, wr.send_flags);
  if (qp.qp_base.qp_type == IBV_QPT_UD && request.key == 0) {
    scratch.destination = destination_of(wr.wr.ud.ah, wr.wr.ud.remote_qpn, wr.wr.ud.remote_qkey);
    request.destination = &scratch.destination;
  }
  return add_request(qp, batch, wr.wr_id, request);
}

[[gnu::flatten]] int post_send(ibv_qp* handle, ibv_send_wr* wr, ibv_send_wr** bad) {
  return runtime::post_sends(
      wr, bad, [&]() -> auto& { return qp_of(handle).queue; },
      [&](auto& batch, const ibv_send_wr& each) { return add_wr(qp_of(handle), batch, each); });
}

[[gnu::flatten]] int post_recv(ibv_qp* qp, ibv_recv_wr* wr, ibv_recv_wr** bad) {
  return post_receives(wr, bad,
                       [&](u64 id, auto sges) { return qp_of(qp).queue.post_receive(id, sges); });
}

int post_srq_recv(ibv_srq* srq, ibv_recv_wr* wr, ibv_recv_wr** bad) {
  return post_receives(
      wr, bad, [&](u64 id, auto sges) { return verbs_object<Srq>(srq).queue.post(id, sges); });
}

/// The ibv_wr_* calls return nothing: the first error is kept for ibv_wr_complete.
template <class Step>
void build(ibv_qp_ex* handle, const Step& step, const HostCall& call = SOFTDPA_CALLER) {
  Qp& qp = *static_cast<Qp*>(handle);
  if (qp.builder.status != Status::ok) return;
  try {
    step(qp, qp.builder);
  } catch (const std::exception&) {
    qp.builder.status = runtime::refuse_call(call);
  }
}

void close_request(Qp& qp, WrBuilder& builder) {
  if (!builder.batch) fail(Status::bad_state, "ibv_wr_start was not called");
  if (std::exchange(builder.open, false))
    builder.status = add_request(qp, *builder.batch, builder.id, builder.request);
}

[[gnu::flatten]] void wr_operation(ibv_qp_ex* handle, WqeOpcode opcode, u32 key = 0,
                                   u64 address = 0, __be32 immediate = 0, u64 operand = 0,
                                   u64 compare = 0) {
  build(handle, [&](Qp& qp, WrBuilder& builder) {
    close_request(qp, builder);
    builder.request = {.opcode = opcode,
                       .flags = wqe_flags(qp.wr_flags, qp.signal_all),
                       .immediate = swap_big_endian(immediate),
                       .key = key,
                       .address = address,
                       .operand = operand,
                       .compare = compare,
                       .ethernet = offloads_of(qp, qp.wr_flags)};
    builder.id = qp.wr_id;
    builder.open = true;
  });
}

void wr_set_sge_list(ibv_qp_ex* qp, size_t count, const ibv_sge* list) {
  build(qp, [&](Qp&, WrBuilder& builder) {
    builder.sges.clear();
    for (const nic::Sge& sge : as_sges(list, count)) builder.sges.push_back(sge);
    builder.request.sges = builder.sges;
  });
}

void wr_set_sge(ibv_qp_ex* qp, u32 key, u64 address, u32 length) {
  WrBuilder& builder = static_cast<Qp*>(qp)->builder;
  builder.only_sge = {address, length, key};
  builder.request.sges = {&builder.only_sge, 1};
}

void wr_set_inline_data_list(ibv_qp_ex* qp, size_t count, const ibv_data_buf* list) {
  build(qp, [&](Qp&, WrBuilder& builder) {
    builder.inline_data.clear();
    for (const ibv_data_buf& piece : std::span(list, count))
      append_inline(builder.inline_data, piece.addr, piece.length);
    builder.request.inline_data = builder.inline_data;
  });
}

void wr_set_ud_addr(ibv_qp_ex* qp, ibv_ah* ah, u32 remote_qp, u32 queue_key) {
  build(qp, [&](Qp&, WrBuilder& builder) {
    builder.destination = destination_of(ah, remote_qp, queue_key);
    builder.request.destination = &builder.destination;
  });
}

void wr_start(ibv_qp_ex* handle) {
  Qp& qp = *static_cast<Qp*>(handle);
  nic::HostQp::Batch batch(qp.queue);
  qp.builder.batch.emplace(std::move(batch));
  qp.builder.status = Status::ok;
  qp.builder.open = false;
}

/// The batch holds the lock on the builder, so it leaves the builder before it ends.
void wr_abort(ibv_qp_ex* handle) {
  std::optional<nic::HostQp::Batch>& kept = static_cast<Qp*>(handle)->builder.batch;
  const std::optional<nic::HostQp::Batch> batch = std::move(kept);
  kept.reset();  // NOLINT(bugprone-use-after-move): it still holds the emptied batch
}

[[gnu::flatten]] int wr_complete(ibv_qp_ex* handle) {
  build(handle, [](Qp& qp, WrBuilder& builder) {
    close_request(qp, builder);
    if (builder.status == Status::ok) commit(*builder.batch);
  });
  const Status status = static_cast<Qp*>(handle)->builder.status;
  wr_abort(handle);
  return status == Status::ok ? 0 : runtime::errno_of(status);
}

}  // namespace

void add_post_operations(verbs_context& table) {
  table.context.ops.post_send = post_send;
  table.context.ops.post_recv = post_recv;
  table.context.ops.post_srq_recv = post_srq_recv;
}

void add_wr_operations(ibv_qp_ex& table) {
  table.wr_start = wr_start;
  table.wr_complete = wr_complete;
  table.wr_abort = wr_abort;
  table.wr_set_sge = wr_set_sge;
  table.wr_set_sge_list = wr_set_sge_list;
  table.wr_set_inline_data_list = wr_set_inline_data_list;
  table.wr_set_ud_addr = wr_set_ud_addr;
  table.wr_set_inline_data = [](ibv_qp_ex* qp, void* start, size_t length) {
    const ibv_data_buf piece{start, length};
    wr_set_inline_data_list(qp, 1, &piece);
  };
  table.wr_send = [](ibv_qp_ex* qp) { wr_operation(qp, WqeOpcode::send); };
  table.wr_send_imm = [](ibv_qp_ex* qp, __be32 data) {
    wr_operation(qp, WqeOpcode::send_immediate, 0, 0, data);
  };
  table.wr_rdma_read = [](ibv_qp_ex* qp, u32 key, u64 at) {
    wr_operation(qp, WqeOpcode::read, key, at);
  };
  table.wr_rdma_write = [](ibv_qp_ex* qp, u32 key, u64 at) {
    wr_operation(qp, WqeOpcode::write, key, at);
  };
  table.wr_rdma_write_imm = [](ibv_qp_ex* qp, u32 key, u64 at, __be32 data) {
    wr_operation(qp, WqeOpcode::write_immediate, key, at, data);
  };
  table.wr_atomic_fetch_add = [](ibv_qp_ex* qp, u32 key, u64 at, u64 addend) {
    wr_operation(qp, WqeOpcode::fetch_add, key, at, 0, addend);
  };
  table.wr_atomic_cmp_swp = [](ibv_qp_ex* qp, u32 key, u64 at, u64 compare, u64 swap) {
    wr_operation(qp, WqeOpcode::compare_swap, key, at, 0, swap, compare);
  };
}

}  // namespace softdpa::verbs
