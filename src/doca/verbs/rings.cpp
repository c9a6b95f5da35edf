#include "doca/verbs/rings.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "doca/memory/umem.h"
#include "ether/ethernet.h"

namespace softdpa::doca {
namespace {

u32 ring_entries(u64 wanted, const char* what) {
  if (wanted > nic::max_queue_size) {
    fail(Status::invalid_value, "a {} has at most {} entries, and this would take {}", what,
         nic::max_queue_size, wanted);
  }
  return wanted == 0 ? 0 : std::bit_ceil(wanted);
}

u32 send_blocks_for(const VerbsQpInit& init) {
  if (init.send_sges > nic::max_sges || init.inline_bytes > nic::max_inline) {
    fail(Status::invalid_value, "a request has at most {} pieces or {} inline bytes", nic::max_sges,
         nic::max_inline);
  }
  return ring_entries(u64{init.sends} * nic::max_blocks_for(service_of(init.type), init.send_sges,
                                                            init.inline_bytes),
                      "send queue");
}

std::span<u8> reach_queue(const nic::Place& start, u64 size) {
  u8* const bytes = start.reach(0, size, true);
  if (bytes == nullptr) fail(Status::invalid_value, "the memory of the umem has been freed");
  return {bytes, size};
}

nic::RqConfig receive_config(const ReceiveShape& shape, const QueueMemory& memory) {
  return {memory.entries(), shape.entries, shape.stride, memory.doorbell(), shape.linked};
}

}  // namespace

roce::Service service_of(u32 qp_type) {
  if (qp_type > DOCA_VERBS_QP_TYPE_UC)
    fail(Status::invalid_value, "{} is not a type of queue pair", qp_type);
  return qp_type == DOCA_VERBS_QP_TYPE_RC ? roce::Service::rc : roce::Service::uc;
}

QueueMemory::Part QueueMemory::place(const UmemOffset& where, u64 bytes, u64 alignment) {
  if (where.umem == nullptr) {
    const u64 size = align_up(bytes + 1, nic::block_size);
    const std::shared_ptr<void> own(std::aligned_alloc(nic::block_size, size), std::free);
    if (own == nullptr) throw std::bad_alloc();
    return {nic::Place::of(std::memset(own.get(), 0, size)), own};
  }
  Umem& umem = live(where.umem);
  if (where.offset > umem.size() || bytes > umem.size() - where.offset) {
    fail(Status::invalid_value, "the queue needs {} bytes from offset {} of a umem that has {}",
         bytes, where.offset, umem.size());
  }
  const nic::Place start{umem.place().memory, umem.place().address + where.offset};
  if (start.address % alignment != 0)
    fail(Status::invalid_value, "the place in the umem is not aligned to {} bytes", alignment);
  return {start, umem.heap(), umem.tenants()};
}

QueueMemory::QueueMemory(const QueuePlacement& placement, u64 bytes)
    : size_(bytes), entries_(place(placement.entries, bytes, sizeof(u64))) {
  UmemOffset doorbell = placement.doorbell;
  if (doorbell.umem == nullptr)
    doorbell = {placement.entries.umem, placement.entries.offset + bytes};
  doorbell_ = place(doorbell, sizeof(nic::DoorbellRecord), sizeof(u32));
  clear_doorbell();
}

std::span<u8> QueueMemory::bytes() const {
  return reach_queue(entries(), size_);
}

void QueueMemory::clear_doorbell() const {
  std::ranges::fill(reach_queue(doorbell(), sizeof(nic::DoorbellRecord)), 0);
}

ReceiveShape::ReceiveShape(u32 receives, u32 sges, bool is_linked)
    : entries(ring_entries(receives, "receive queue")),
      stride(std::bit_ceil(std::clamp(sges, 1U, nic::max_sges) + is_linked) * nic::segment_size),
      linked(is_linked) {
  if (sges > nic::max_sges)
    fail(Status::invalid_value, "a receive has at most {} pieces, not {}", nic::max_sges, sges);
}

SrqRings::SrqRings(const nic::ProtectionDomain& domain, const VerbsSrqInit& init)
    : shape(init.receives, init.sges, init.type == DOCA_VERBS_SRQ_TYPE_LINKED_LIST),
      memory(init.memory, shape.bytes()),
      queue(domain, receive_config(shape, memory)) {
  const std::span<u8> ring = memory.bytes();
  for (u32 index = 0; shape.linked && index < shape.entries; ++index) {
    store_big_endian<u16>(&ring[index * shape.stride + offsetof(nic::NextSegment, next)],
                          (index + 1) % shape.entries);
  }
}

QpRings::QpRings(const nic::ProtectionDomain& domain, VerbsQpInit wanted,
                 std::shared_ptr<SrqRings> shared)
    : init(std::move(wanted)),
      srq(std::move(shared)),
      receive_shape(srq ? 0 : init.receives, init.receive_sges, false),
      send_blocks(send_blocks_for(init)),
      memory(init.memory, receive_shape.bytes() + u64{send_blocks} * nic::block_size),
      qp(domain, configure(domain)) {}

nic::QpConfig QpRings::configure(const nic::ProtectionDomain& domain) {
  nic::ReceiveQueue* queue = srq ? &srq->queue : nullptr;
  if (receive_shape.entries != 0)
    queue = &receives.emplace(domain, receive_config(receive_shape, memory));
  const nic::QpConfig config{.service = service_of(init.type),
                             .send_ring = send_ring(),
                             .send_blocks = send_blocks,
                             .send_cq = init.send_completions.get(),
                             .receives = queue,
                             .shared_receives = srq != nullptr,
                             .receive_cq = init.receive_completions.get(),
                             .user_index = init.user_index};
  return init.is_raw ? ether::raw(domain, config) : config;
}

}  // namespace softdpa::doca
