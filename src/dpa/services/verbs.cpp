#include <doca_dpa_dev_verbs.h>

#include "dpa/ethernet_queues.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

static_assert(sizeof(doca_dpa_dev_verbs_sge) == sizeof(nic::Sge) &&
              sizeof(doca_dpa_dev_verbs_send_wr) == 64);

using SgeBuffer = std::array<nic::Sge, nic::max_sges>;

/// By doca_dpa_dev_verbs_send_wr_fm. The NIC does local operations in their turn in any case.
constexpr std::array<u8, 5> fence_bits{0, nic::wqe_flag::small_fence, nic::wqe_flag::fence,
                                       nic::wqe_flag::strong_fence, nic::wqe_flag::fence};

/// A queue, locked for the length of a call.
template <class T>
class Locked {
 public:
  explicit Locked(const Activation& caller) : queues_(resource<T>(caller)), lock_(queues_->mutex) {}
  T* operator->() const { return queues_.get(); }

 private:
  std::shared_ptr<T> queues_;
  std::lock_guard<nic::Mutex> lock_;
};

Reply refuse_post(const Activation& caller, std::string_view why) {
  caller.warn({Rule::completion_error,
               fmt::format("a post by {} returns 0: {}", caller.name(), why),
               {},
               "mend the request; nothing was queued"});
  return {.only_looked = true};
}

/// The list up to its terminator. Nothing if it is longer than `limit`.
std::optional<std::span<const nic::Sge>> read_sges(const Activation& caller, const void* list,
                                                   u32 count, u32 limit, SgeBuffer& buffer) {
  u32 length = 0;
  for (; length < count; ++length) {
    const auto sge =
        guest_struct<nic::Sge>(caller, reinterpret_cast<u64>(list) + length * sizeof(nic::Sge));
    if (sge.key == nic::terminating_key) break;
    if (length == std::min(limit, nic::max_sges)) return std::nullopt;
    buffer[length] = {sge.address, std::min<u32>(sge.length, INT32_MAX), sge.key};
  }
  return std::span(buffer).first(length);
}

/// Reads only the fields that the opcode needs, since programs leave the others unset.
std::optional<nic::SendRequest> request_of(const doca_dpa_dev_verbs_send_wr& wr) {
  using enum nic::WqeOpcode;
  if (wr.fence_mode >= fence_bits.size()) return std::nullopt;
  nic::SendRequest request{.opcode = static_cast<nic::WqeOpcode>(wr.opcode),
                           .flags = fence_bits[wr.fence_mode]};
  if ((wr.send_flags & DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED) != 0)
    request.flags |= nic::wqe_flag::signaled;
  if ((wr.send_flags & DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SOLICITED) != 0)
    request.flags |= nic::wqe_flag::solicited;
  if (request.opcode == send_immediate || request.opcode == write_immediate)
    request.immediate = wr.imm_data;
  if (request.opcode == fetch_add) {
    request.key = wr.atomic_rkey;
    request.address = wr.atomic_remote_addr;
    request.operand = wr.atomic_compare_add;
  } else if (request.opcode == write || request.opcode == write_immediate ||
             request.opcode == read) {
    request.key = wr.rdma_rkey;
    request.address = wr.rdma_remote_addr;
  } else if (request.opcode != send && request.opcode != send_immediate) {
    return std::nullopt;
  }
  return request;
}

template <class T, class Entry>
Reply post_to_send_ring(const Activation& caller, const Entry& entry, u32 blocks) {
  const Locked<T> qp(caller);
  if (qp->user) qp->user->note(caller, "RDMI QP");
  std::optional<SendRing>& ring = qp->sends;
  if (!ring || blocks > ring->size())
    return refuse_post(caller, "the QP's send queue is too small for the request");
  ring->unrung().note_poster(caller);
  const SendRing::Congestion congestion = ring->make_room(blocks);
  if (congestion == SendRing::Congestion::none) {
    const EntryNumber number = ring->post(entry);
    caller.coherence().note_entry(ring->place(),
                                  u64{(number - 1) & (ring->size() - 1)} * nic::block_size);
    return {.value = number};
  }
  return congestion == SendRing::Congestion::in_flight ? try_again : Reply{.only_looked = true};
}

template <class T>
Reply post_send_request(Activation& caller) {
  const auto wr = guest_struct<doca_dpa_dev_verbs_send_wr>(caller, caller.argument(1));
  std::optional<nic::SendRequest> request = request_of(wr);
  if (!request)
    return refuse_post(caller, "its opcode or its fence mode is unknown, or was never set");
  SgeBuffer buffer;
  const std::optional sges = read_sges(caller, wr.sg_list, wr.sg_num_sge, nic::max_sges, buffer);
  if (!sges) return refuse_post(caller, "its list is too long");
  request->sges = *sges;
  [[maybe_unused]] nic::EthernetSegment offloads;
  if constexpr (std::is_same_v<T, VerbsEthSq>) {
    if (request->opcode != nic::WqeOpcode::send)
      return refuse_post(caller, "an Ethernet queue has only the opcode SEND");
    request->ethernet = &(offloads = resource<T>(caller)->offloads);
  }
  return post_to_send_ring<T>(caller, *request, nic::blocks_for(*request));
}

Reply post_send_entry(Activation& caller) {
  const auto control = guest_struct<nic::ControlSegment>(caller, caller.argument(1));
  const u32 size = (control.qp_and_segments & nic::max_segments) * nic::segment_size;
  if (size == 0) return refuse_post(caller, "the entry's control segment counts no segments");
  return post_to_send_ring<VerbsQp>(caller, guest_bytes(caller, caller.argument(1), size),
                                    align_up(size, nic::block_size) / nic::block_size);
}

u64 offset_in(const ReceiveRing& ring, u32 index) {
  return u64{index & (ring.layout().size - 1)} * ring.layout().stride;
}

/// The library writes the entry on the caller's EU, so it too needs a writeback.
Reply posted_receive(const Activation& caller, const ReceiveRing& ring, EntryNumber number) {
  caller.coherence().note_entry(ring.layout().ring, offset_in(ring, number - 1));
  return {.value = number};
}

void commit_ring(const Activation& caller, ReceiveRing& ring) {
  const auto [first, count] = ring.next_commit();
  for (u32 done = 0; done < count && caller.coherence().rings_dirty(); ++done)
    caller.coherence().check_queued(ring.layout().ring, offset_in(ring, first + done),
                                    ring.layout().stride);
  ring.commit();
}

/// `post` is given a ring with room for `entries`, and the index of the first argument that is its
/// own.
template <class T, class Post>
Reply post_to_receive_ring(const Activation& caller, u64 entries, Post post) {
  constexpr bool shared = std::is_same_v<T, VerbsSrq>;
  const Locked<T> queues(caller);
  std::optional<ReceiveRing>& ring = queues->receives;
  if (!ring) return refuse_post(caller, "the QP has no receive queue of its own");
  if (shared && ring->layout().linked != (static_cast<u32>(caller.argument(1)) ==
                                          DOCA_DPA_DEV_VERBS_SRQ_TYPE_LINKED_LIST))
    return refuse_post(caller, "the SRQ was made with the other type");
  ring->uncommitted().note_poster(caller);
  return ring->has_room(entries) ? post(*ring, shared ? 2 : 1) : Reply{.only_looked = true};
}

template <class T>
Reply post_receive_request(Activation& caller) {
  return post_to_receive_ring<T>(caller, 1, [&](ReceiveRing& ring, int first) {
    const auto wr = guest_struct<doca_dpa_dev_verbs_recv_wr>(caller, caller.argument(first));
    SgeBuffer buffer;
    const std::optional sges =
        read_sges(caller, wr.sg_list, wr.sg_num_sge, ring.max_sges(), buffer);
    return sges ? posted_receive(caller, ring, ring.post(*sges))
                : refuse_post(caller, "its list is longer than the queue's entries");
  });
}

template <class T>
Reply post_receive_entry(Activation& caller) {
  return post_to_receive_ring<T>(caller, 1, [&](ReceiveRing& ring, int first) {
    const u64 size = caller.argument(first + 1);
    if (size == 0 || size > ring.layout().stride)
      return refuse_post(caller, "its size does not fit the queue's entries");
    return posted_receive(caller, ring,
                          ring.post(guest_bytes(caller, caller.argument(first), size)));
  });
}

template <class T>
Reply repost_receive_entries(Activation& caller) {
  const u64 count = caller.argument(1);
  return post_to_receive_ring<T>(caller, count, [&](ReceiveRing& ring, int /*first*/) {
    return Reply{.value = ring.skip(count)};
  });
}

template <class T>
Reply commit_sends(Activation& caller) {
  const Locked<T> qp(caller);
  if (std::optional<SendRing>& ring = qp->sends; ring && !ring->ring()) {
    throw DeviceError({Rule::stale_handle,
                       "sends are committed on a QP that is in the reset state",
                       {},
                       "connect the QP before device code sends on it"});
  }
  return {};
}

template <class T>
Reply commit_receives(Activation& caller) {
  const Locked<T> queues(caller);
  if (std::optional<ReceiveRing>& ring = queues->receives) commit_ring(caller, *ring);
  if constexpr (std::is_base_of_v<VerbsQp, T>) queues->qp->receives_posted();
  return {};
}

Reply describe_receive_ring(const Activation& caller, const VerbsQueues& queues, int first) {
  const nic::RqConfig layout =
      queues.receives ? queues.receives->layout() : nic::RqConfig{.stride = 0};
  store_result(caller, caller.argument(first), layout.ring.address);
  store_result(caller, caller.argument(first + 1), layout.size);
  store_result(caller, caller.argument(first + 2), layout.stride);
  return {};
}

template <class T>
Reply describe_send_ring(Activation& caller) {
  const auto qp = resource<T>(caller);
  const std::optional<SendRing>& ring = qp->sends;
  store_result<u64>(caller, caller.argument(1), ring ? ring->place().address : 0);
  store_result<u32>(caller, caller.argument(2), ring ? ring->size() : 0);
  return std::is_same_v<T, VerbsQp> ? describe_receive_ring(caller, *qp, 3) : Reply{};
}

template <class T>
Reply describe_only_ring(Activation& caller) {
  return describe_receive_ring(caller, *resource<T>(caller), 1);
}

template <class T>
Reply record_address(Activation& caller) {
  return {.value = resource<T>(caller)->record.address, .only_looked = true};
}

template <class T>
Reply qp_number(Activation& caller) {
  return {.value = resource<T>(caller)->qp->number(), .only_looked = true};
}

template <class T>
Reply qp_user_index(Activation& caller) {
  return {.value = resource<T>(caller)->user_index, .only_looked = true};
}

}  // namespace

// A lightweight commit differs from a full one only in its CallEffect: it writes nothing back.
ServiceTable verbs_services() {
  return {
      {"doca_dpa_dev_verbs_eth_rq_commit_recv", commit_receives<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_rq_get_dbr_addr", record_address<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_rq_get_rqn", qp_number<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_rq_get_user_index", qp_user_index<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_rq_get_wq", describe_only_ring<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_rq_lw_commit_recv", commit_receives<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_rq_post_recv_raw_ack", repost_receive_entries<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_rq_post_recv_wr", post_receive_request<VerbsEthRq>},
      {"doca_dpa_dev_verbs_eth_sq_commit_send", commit_sends<VerbsEthSq>},
      {"doca_dpa_dev_verbs_eth_sq_get_sqn", qp_number<VerbsEthSq>},
      {"doca_dpa_dev_verbs_eth_sq_get_user_index", qp_user_index<VerbsEthSq>},
      {"doca_dpa_dev_verbs_eth_sq_get_wq", describe_send_ring<VerbsEthSq>},
      {"doca_dpa_dev_verbs_eth_sq_lw_commit_send", commit_sends<VerbsEthSq>},
      {"doca_dpa_dev_verbs_eth_sq_post_send_wr", post_send_request<VerbsEthSq>},
      {"doca_dpa_dev_verbs_qp_commit_recv", commit_receives<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_commit_send", commit_sends<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_get_dbr_addr", record_address<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_get_qpn", qp_number<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_get_user_index", qp_user_index<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_get_wq", describe_send_ring<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_lw_commit_recv", commit_receives<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_lw_commit_send", commit_sends<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_post_recv_raw_ack", repost_receive_entries<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_post_recv_raw_wqe", post_receive_entry<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_post_recv_wr", post_receive_request<VerbsQp>},
      {"doca_dpa_dev_verbs_qp_post_send_raw_wqe", post_send_entry},
      {"doca_dpa_dev_verbs_qp_post_send_wr", post_send_request<VerbsQp>},
      {"doca_dpa_dev_verbs_srq_commit_recv", commit_receives<VerbsSrq>},
      {"doca_dpa_dev_verbs_srq_get_dbr_addr", record_address<VerbsSrq>},
      {"doca_dpa_dev_verbs_srq_get_wq", describe_only_ring<VerbsSrq>},
      {"doca_dpa_dev_verbs_srq_lw_commit_recv", commit_receives<VerbsSrq>},
      {"doca_dpa_dev_verbs_srq_post_recv_raw_wqe", post_receive_entry<VerbsSrq>},
      {"doca_dpa_dev_verbs_srq_post_recv_wr", post_receive_request<VerbsSrq>},
  };
}

}  // namespace softdpa::dpa
