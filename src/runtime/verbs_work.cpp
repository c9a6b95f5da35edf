#include "runtime/verbs_work.h"

#include <algorithm>

namespace softdpa::runtime {
namespace {

using nic::Cqe;
using nic::Syndrome;
using nic::WqeOpcode;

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

[[noreturn, gnu::noinline]] void refuse_request(const nic::HostQp& qp, Status status,
                                                const nic::SendRequest& request) {
  const nic::QpCapacity& has = qp.capacity();
  if (status == Status::bad_state) {
    fail(status, "the QP is in {}, and sends need RTS", name_of(qp.queue().state()));
  }
  fail(status,
       "the QP takes {} pieces or {} inline bytes, and an atomic one piece; the request has {} and "
       "{}",
       has.send_sges, has.inline_bytes, request.sges.size(), request.inline_data.size());
}

bool has_operation(const nic::HostQp& qp, WqeOpcode opcode) {
  if (qp.is_raw()) return opcode == WqeOpcode::send;
  const roce::Service service = qp.service();
  if (service == roce::Service::ud)
    return opcode == WqeOpcode::send || opcode == WqeOpcode::send_immediate;
  return service == roce::Service::rc || opcode < WqeOpcode::read;
}

}  // namespace

static_assert(sizeof(ibv_sge) == sizeof(nic::Sge) &&
              offsetof(ibv_sge, lkey) == offsetof(nic::Sge, key));

std::span<const nic::Sge> as_sges(const ibv_sge* list, size_t count) {
  if (count > nic::max_sges + 2)
    fail(Status::invalid_value, "a request cannot have {} pieces", static_cast<i64>(count));
  if (count != 0) required(list);
  return {reinterpret_cast<const nic::Sge*>(list), count};
}

void append_inline(std::vector<u8>& data, const void* start, size_t length) {
  const auto* const bytes = static_cast<const u8*>(start);
  data.insert(data.end(), bytes, bytes + std::min<size_t>(length, nic::max_inline + 1));
}

nic::SendRequest request_of(const ibv_send_wr& wr, std::vector<u8>& inline_data) {
  nic::SendRequest request = operation_of(wr);
  request.sges = as_sges(wr.sg_list, wr.num_sge);
  if ((wr.send_flags & IBV_SEND_INLINE) != 0 && request.opcode < WqeOpcode::read) {
    inline_data.clear();
    for (const nic::Sge& sge : std::exchange(request.sges, {})) {
      append_inline(inline_data, reinterpret_cast<const void*>(sge.address), sge.length);
    }
    request.inline_data = inline_data;
  }
  return request;
}

Status add_request(const nic::HostQp& qp, nic::HostQp::Batch& batch, u64 id,
                   const nic::SendRequest& request) {
  if (!has_operation(qp, request.opcode)) {
    fail(Status::invalid_value, "this type of QP has no {}", name_of(request.opcode));
  }
  const Status status = batch.add(id, request);
  if (status != Status::ok && status != Status::full) refuse_request(qp, status, request);
  return status;
}

ibv_wc_status status_of(const Cqe& entry) {
  switch (entry.syndrome()) {
    case Syndrome::none:
      return IBV_WC_SUCCESS;
    case Syndrome::local_length:
      return IBV_WC_LOC_LEN_ERR;
    case Syndrome::local_operation:
      return IBV_WC_LOC_QP_OP_ERR;
    case Syndrome::local_protection:
      return IBV_WC_LOC_PROT_ERR;
    case Syndrome::flushed:
      return IBV_WC_WR_FLUSH_ERR;
    case Syndrome::bad_response:
      return IBV_WC_BAD_RESP_ERR;
    case Syndrome::remote_invalid_request:
      return IBV_WC_REM_INV_REQ_ERR;
    case Syndrome::remote_access:
      return IBV_WC_REM_ACCESS_ERR;
    case Syndrome::remote_operation:
      return IBV_WC_REM_OP_ERR;
    case Syndrome::retries_exceeded:
      return IBV_WC_RETRY_EXC_ERR;
    case Syndrome::not_ready_exceeded:
      return IBV_WC_RNR_RETRY_EXC_ERR;
  }
  return IBV_WC_GENERAL_ERR;
}

ibv_wc_opcode opcode_of(const Cqe& entry) {
  if (!entry.is_request())
    return entry.opcode() == nic::CqeOpcode::write_immediate ? IBV_WC_RECV_RDMA_WITH_IMM
                                                             : IBV_WC_RECV;
  switch (entry.wqe_opcode()) {
    case WqeOpcode::write:
    case WqeOpcode::write_immediate:
      return IBV_WC_RDMA_WRITE;
    case WqeOpcode::read:
      return IBV_WC_RDMA_READ;
    case WqeOpcode::compare_swap:
      return IBV_WC_COMP_SWAP;
    case WqeOpcode::fetch_add:
      return IBV_WC_FETCH_ADD;
    case WqeOpcode::wait:
      return IBV_WC_DRIVER1;
    default:
      return IBV_WC_SEND;
  }
}

unsigned flags_of(const Cqe& entry) {
  const bool immediate = entry.opcode() == nic::CqeOpcode::write_immediate ||
                         entry.opcode() == nic::CqeOpcode::send_immediate;
  constexpr u8 both = Cqe::ip_ok | Cqe::transport_ok;
  const bool summed = (entry.frame_checks & both) == both && (entry.frame_headers & Cqe::ipv4) != 0;
  return (immediate ? IBV_WC_WITH_IMM : 0) | (entry.has_grh() ? IBV_WC_GRH : 0) |
         (summed ? IBV_WC_IP_CSUM_OK : 0);
}

int poll_completions(nic::HostCq& queue, int wanted, ibv_wc* out) {
  int count = 0;
  std::array<nic::Completion, 16> batch;
  for (u32 got = batch.size(); got == batch.size() && count < wanted;) {
    got = queue.poll(std::span(batch).first(std::min<u32>(wanted - count, batch.size())));
    for (const auto& [id, entry] : std::span(batch).first(got)) {
      out[count++] = {.wr_id = id,
                      .status = status_of(entry),
                      .opcode = opcode_of(entry),
                      .byte_len = entry.length,
                      .imm_data = swap_big_endian<u32>(entry.immediate),
                      .qp_num = entry.qp(),
                      .src_qp = entry.source_qp(),
                      .wc_flags = flags_of(entry)};
    }
  }
  return count;
}

}  // namespace softdpa::runtime
