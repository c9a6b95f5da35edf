// libibverbs' work requests and completions on the NIC's host queues, for every library that takes
// them. A full queue is an answer and is not logged; any other refusal says why.
#pragma once

#include "nic/host_queues.h"
#include "runtime/verbs.h"

namespace softdpa::runtime {

std::span<const nic::Sge> as_sges(const ibv_sge* list, size_t count);
inline u8 wqe_flags(unsigned flags, bool signal_all) {
  return ((flags & IBV_SEND_SIGNALED) != 0 || signal_all ? nic::wqe_flag::signaled : 0) |
         ((flags & IBV_SEND_SOLICITED) != 0 ? nic::wqe_flag::solicited : 0) |
         ((flags & IBV_SEND_FENCE) != 0 ? nic::wqe_flag::fence : 0);
}
/// Appends to inline data that is being put together. Past the limit it only has to be too long.
void append_inline(std::vector<u8>& data, const void* start, size_t length);
/// All but its flags and a datagram's address. Inline data is gathered in `inline_data`.
nic::SendRequest request_of(const ibv_send_wr& wr, std::vector<u8>& inline_data);

/// Returns ok or full.
Status add_request(const nic::HostQp& qp, nic::HostQp::Batch& batch, u64 id,
                   const nic::SendRequest& request);
inline Status commit(nic::HostQp::Batch& batch) {
  if (batch.commit() != Status::ok)
    fail(Status::bad_state, "the QP was reset meanwhile, or was made before a fork");
  return Status::ok;
}

/// All of ibv_post_send. `queue()` finds the HostQp, and `add(batch, wr)` ends in add_request().
template <class Queue, class Add>
int post_sends(ibv_send_wr* wr, ibv_send_wr** bad, const Queue& queue, const Add& add,
               const HostCall& call = SOFTDPA_CALLER) {
  const int error = verbs_errno(
      [&] {
        nic::HostQp::Batch batch(queue());
        Status status = Status::ok;
        try {
          while (wr != nullptr && (status = add(batch, *wr)) == Status::ok) wr = wr->next;
        } catch (const Error&) {
          batch.commit();  // Those before the bad one count.
          throw;
        }
        commit(batch);
        return status;
      },
      call);
  if (error != 0 && bad != nullptr) *bad = wr;
  return error;
}

/// All of ibv_post_recv, around `post(id, sges)`.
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

ibv_wc_status status_of(const nic::Cqe& entry);
ibv_wc_opcode opcode_of(const nic::Cqe& entry);
unsigned flags_of(const nic::Cqe& entry);
/// Returns how many it filled in.
int poll_completions(nic::HostCq& queue, int wanted, ibv_wc* out);

}  // namespace softdpa::runtime
