#include "nic/entries.h"

#include <algorithm>

#include "card/address.h"

namespace softdpa::nic {
namespace {

bool has_operands(WqeOpcode opcode) {
  return opcode == WqeOpcode::compare_swap || opcode == WqeOpcode::fetch_add ||
         opcode == WqeOpcode::wait;
}

bool names_a_place(WqeOpcode opcode) {
  return opcode == WqeOpcode::write || opcode == WqeOpcode::write_immediate ||
         opcode == WqeOpcode::read || has_operands(opcode);
}

u32 segments_of_inline(size_t bytes) {
  return bytes == 0 ? 0 : align_up(sizeof(be32) + bytes, segment_size) / segment_size;
}

u32 blocks_of(u32 segments) {
  return align_up(segments * segment_size, block_size) / block_size;
}

/// A length's top bit means inline data, so one that large is cut to what is still far too long.
DataSegment segment_for(const Sge& sge) {
  return {std::min<u32>(sge.length, DataSegment::is_inline - 1), sge.key, sge.address};
}

class RingCursor {
 public:
  RingCursor(std::span<u8> ring, size_t offset) : ring_(ring), offset_(offset) {}

  /// For what cannot cross the ring's end: a segment, or the start of one.
  template <class T>
  void put(const T& value) {
    std::memcpy(&ring_[offset_ & (ring_.size() - 1)], &value, sizeof value);
    offset_ += sizeof value;
  }

  void put_bytes(std::span<const u8> bytes) {
    const size_t at = offset_ & (ring_.size() - 1);
    const size_t before_end = std::min(bytes.size(), ring_.size() - at);
    std::memcpy(&ring_[at], bytes.data(), before_end);
    std::ranges::copy(bytes.subspan(before_end), ring_.begin());
    offset_ = align_up(offset_ + bytes.size(), segment_size);
  }

  size_t offset() const { return offset_; }

 private:
  std::span<u8> ring_;
  size_t offset_;
};

}  // namespace

u32 blocks_for(const SendRequest& request) {
  const u32 pieces =
      std::ranges::count_if(request.sges, [](const Sge& sge) { return sge.length != 0; });
  return blocks_of(1 + (request.destination != nullptr ? 3 : 0) + names_a_place(request.opcode) +
                   has_operands(request.opcode) + (request.ethernet != nullptr) + pieces +
                   segments_of_inline(request.inline_data.size()));
}

u32 max_blocks_for(roce::Service service, u32 sges, u32 inline_bytes) {
  const u32 addressing = service == roce::Service::ud ? 3 : 1;
  return blocks_of(1 + addressing + std::max({sges, segments_of_inline(inline_bytes), 1U}));
}

u32 write_send(std::span<u8> ring, u32 producer, u32 qp, const SendRequest& request) {
  const size_t start = size_t{producer} * block_size;
  RingCursor cursor(ring, start + sizeof(ControlSegment));
  if (request.destination != nullptr) cursor.put(*request.destination);
  if (request.ethernet != nullptr) cursor.put(*request.ethernet);
  if (names_a_place(request.opcode)) cursor.put(RemoteSegment{request.address, request.key, 0});
  if (has_operands(request.opcode)) cursor.put(AtomicSegment{request.operand, request.compare});
  for (const Sge& sge : request.sges) {
    if (sge.length != 0) cursor.put(segment_for(sge));
  }
  if (!request.inline_data.empty()) {
    cursor.put(be32(DataSegment::is_inline | request.inline_data.size()));
    cursor.put_bytes(request.inline_data);
  }
  const u32 segments = (cursor.offset() - start) / segment_size;
  // The control segment, word by word: a struct of bytes would be read back before it is stored.
  RingCursor control(ring, start);
  control.put(be32(u32(request.until) << 24 | (producer & 0xffff) << 8 | u32(request.opcode)));
  control.put(be32(qp << 8 | segments));
  control.put(be32(request.flags));
  control.put(be32(request.immediate));
  return blocks_of(segments);
}

void write_receive(std::span<u8> list, std::span<const Sge> sges) {
  size_t offset = 0;
  const auto put = [&](const DataSegment& segment) {
    std::memcpy(&list[offset], &segment, sizeof segment);
    offset += sizeof segment;
  };
  for (const Sge& sge : sges) {
    if (sge.length != 0) put(segment_for(sge));
  }
  if (offset < list.size()) put({0, terminating_key, 0});
}

AddressVector make_address_vector(const roce::Route& route, u32 gid_index, u32 qp, u32 queue_key) {
  constexpr u32 long_form = 1U << 31;
  constexpr u32 global = 1U << 30;
  return {.queue_key = queue_key,
          .qp = long_form | qp,
          .mac = card::mac_of(card::ipv4_of(route.destination).value_or(card::Ipv4{})),
          .traffic_class = route.traffic_class,
          .hop_limit = route.hop_limit,
          .gid_index_and_flow = global | gid_index << 20 | (route.flow_label & 0xfffff),
          .gid = route.destination};
}

void clear_completions(std::span<Cqe> ring) {
  for (Cqe& entry : ring) entry.opcode_and_owner = u8(CqeOpcode::invalid) << 4 | 1;
}

}  // namespace softdpa::nic
