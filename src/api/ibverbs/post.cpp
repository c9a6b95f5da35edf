// Posting work: lists of requests, and the ibv_wr_* calls. A full queue is an answer and is not
// logged; any other refusal says why.
#include "objects.h"

namespace softdpa::verbs {
namespace {

using nic::WqeOpcode;

static_assert(sizeof(ibv_sge) == sizeof(nic::Sge) &&
              offsetof(ibv_sge, lkey) == offsetof(nic::Sge, key));

std::span<const nic::Sge> as_sges(const ibv_sge* list, size_t count) {
  if (count > nic::max_sges + 2)
    fail(Status::invalid_value, "a request cannot have {} pieces", static_cast<i64>(count));
  if (count != 0) required(list);
  return {reinterpret_cast<const nic::Sge*>(list), count};
}

u8 wqe_flags(const Qp& qp, unsigned flags) {
  return ((flags & IBV_SEND_SIGNALED) != 0 || qp.signal_all ? nic::wqe_flag::signaled : 0) |
         ((flags & IBV_SEND_SOLICITED) != 0 ? nic::wqe_flag::solicited : 0) |
         ((flags & IBV_SEND_FENCE) != 0 ? nic::wqe_flag::fence : 0);
}

nic::AddressVector destination_of(ibv_ah* ah, u32 qp, u32 queue_key) {
  nic::AddressVector vector = verbs_object<Ah>(ah).vector;
  vector.qp = vector.qp | (qp & roce::qpn_mask);
  vector.queue_key = queue_key;
  return vector;
}

[[noreturn]] void refuse_request(const Qp& qp, Status status, const nic::SendRequest& request) {
  const nic::QpCapacity& has = qp.queue.capacity();
  if (status == Status::bad_state) {
    fail(status, "the QP is in {}, and sends need RTS", name_of(qp.queue.queue().state()));
  }
  fail(status,
       "the QP takes {} pieces or {} inline bytes, and an atomic one piece; the request has {} and "
       "{}",
       has.send_sges, has.inline_bytes, request.sges.size(), request.inline_data.size());
}

Status add_request(Qp& qp, nic::HostQp::Batch& batch, u64 id, const nic::SendRequest& request) {
  const ibv_qp_type type = qp.qp_base.qp_type;
  const bool sends =
      request.opcode == WqeOpcode::send || request.opcode == WqeOpcode::send_immediate;
  if (type != IBV_QPT_RC && (type == IBV_QPT_UD ? !sends : request.opcode >= WqeOpcode::read)) {
    fail(Status::invalid_value, "this type of QP has no {}", name_of(request.opcode));
  }
  if ((type == IBV_QPT_UD) != (request.destination != nullptr))
    fail(Status::invalid_value, "only datagrams, and all of them, take an address");
  const Status status = batch.add(id, request);
  if (status != Status::ok && status != Status::full) refuse_request(qp, status, request);
  return status;
}

Status commit(nic::HostQp::Batch& batch) {
  if (batch.commit() != Status::ok)
    fail(Status::bad_state, "the QP was reset meanwhile, or was made before a fork");
  return Status::ok;
}

nic::SendRequest operation_of(const ibv_send_wr& wr) {
  const u32 immediate = swap_big_endian(wr.imm_data);
  const auto remote = [&](WqeOpcode opcode, u32 data = 0) {
    return nic::SendRequest{.opcode = opcode,
                            .immediate = data,
                            .key = wr.wr.rdma.rkey,
                            .address = wr.wr.rdma.remote_addr};
  };
  const auto& atomic = wr.wr.atomic;
  switch (wr.opcode) {
    case IBV_WR_SEND:
      return {.opcode = WqeOpcode::send};
    case IBV_WR_SEND_WITH_IMM:
      return {.opcode = WqeOpcode::send_immediate, .immediate = immediate};
    case IBV_WR_RDMA_WRITE:
      return remote(WqeOpcode::write);
    case IBV_WR_RDMA_WRITE_WITH_IMM:
      return remote(WqeOpcode::write_immediate, immediate);
    case IBV_WR_RDMA_READ:
      return remote(WqeOpcode::read);
    case IBV_WR_ATOMIC_CMP_AND_SWP:
      return {.opcode = WqeOpcode::compare_swap,
              .key = atomic.rkey,
              .address = atomic.remote_addr,
              .operand = atomic.swap,
              .compare = atomic.compare_add};
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
      return {.opcode = WqeOpcode::fetch_add,
              .key = atomic.rkey,
              .address = atomic.remote_addr,
              .operand = atomic.compare_add};
    default:
      fail(Status::not_supported, "opcode {} is not supported", static_cast<int>(wr.opcode));
  }
}

/// Appends to inline data that is being put together. Past the limit it only has to be too long.
void append_inline(std::vector<u8>& data, const void* start, size_t length) {
  const auto* const bytes = static_cast<const u8*>(start);
  data.insert(data.end(), bytes, bytes + std::min<size_t>(length, nic::max_inline + 1));
}

Status add_wr(Qp& qp, nic::HostQp::Batch& batch, const ibv_send_wr& wr) {
  WrBuilder& scratch = qp.builder;  // The batch's lock covers it.
  nic::SendRequest request = operation_of(wr);
  request.flags = wqe_flags(qp, wr.send_flags);
  request.sges = as_sges(wr.sg_list, wr.num_sge);
  if (qp.qp_base.qp_type == IBV_QPT_UD && request.key == 0) {
    scratch.destination = destination_of(wr.wr.ud.ah, wr.wr.ud.remote_qpn, wr.wr.ud.remote_qkey);
    request.destination = &scratch.destination;
  }
  if ((wr.send_flags & IBV_SEND_INLINE) != 0 && request.opcode < WqeOpcode::read) {
    scratch.inline_data.clear();
    for (const nic::Sge& sge : std::exchange(request.sges, {})) {
      append_inline(scratch.inline_data, reinterpret_cast<const void*>(sge.address), sge.length);
    }
    request.inline_data = scratch.inline_data;
  }
  return add_request(qp, batch, wr.wr_id, request);
}

int post_send(ibv_qp* handle, ibv_send_wr* wr, ibv_send_wr** bad) {
  const int error = verbs_errno([&] {
    Qp& qp = qp_of(handle);
    nic::HostQp::Batch batch(qp.queue);
    Status status = Status::ok;
    try {
      while (wr != nullptr && (status = add_wr(qp, batch, *wr)) == Status::ok) wr = wr->next;
    } catch (const Error&) {
      batch.commit();  // Those before the bad one count.
      throw;
    }
    commit(batch);
    return status;
  });
  if (error != 0 && bad != nullptr) *bad = wr;
  return error;
}

template <class Post>
int post_receives(ibv_recv_wr* wr, ibv_recv_wr** bad, const Post& post,
                  const HostCall& call = SOFTDPA_CALLER) {
  const int error = verbs_errno(
      [&] {
        for (; wr != nullptr; wr = wr->next) {
          const Status status = post(wr->wr_id, as_sges(wr->sg_list, wr->num_sge));
          if (status == Status::invalid_value)
            fail(status, "{} pieces are more than the queue was made for", wr->num_sge);
          if (status == Status::bad_state)
            fail(status,
                 "the QP is in RESET, has a shared receive queue, or was made before a fork");
          if (status != Status::ok) return status;
        }
        return Status::ok;
      },
      call);
  if (error != 0 && bad != nullptr) *bad = wr;
  return error;
}

int post_recv(ibv_qp* qp, ibv_recv_wr* wr, ibv_recv_wr** bad) {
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

void wr_operation(ibv_qp_ex* handle, WqeOpcode opcode, u32 key = 0, u64 address = 0,
                  __be32 immediate = 0, u64 operand = 0, u64 compare = 0) {
  build(handle, [&](Qp& qp, WrBuilder& builder) {
    close_request(qp, builder);
    builder.request = {.opcode = opcode,
                       .flags = wqe_flags(qp, qp.wr_flags),
                       .immediate = swap_big_endian(immediate),
                       .key = key,
                       .address = address,
                       .operand = operand,
                       .compare = compare};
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
  kept.reset();
}

int wr_complete(ibv_qp_ex* handle) {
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
