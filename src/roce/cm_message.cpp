#include "roce/cm_message.h"

#include "base/endian.h"

namespace softdpa::roce {
namespace {

constexpr u32 mad_header_size = 24;
constexpr u32 ip_header_size = 36;
constexpr std::array<u8, 4> mad_start = {1, 7, 2, 3};  // Version, class, its version, "send".

/// Moves fields between a message and its datagram, in either direction, so that each layout is
/// written down once. Places are a byte after the common header and a bit from its top.
class FieldMover {
 public:
  FieldMover(Mad& mad, bool encoding) : body_(&mad[mad_header_size]), encoding_(encoding) {}

  template <class T>
  void field(T& value, u32 byte, u32 bit = 0, u32 width = 8 * sizeof(T)) {
    const u32 shift = 64 - bit - width;
    const u64 mask = ~u64{0} >> (64 - width);
    const u64 word = load_big_endian<u64>(body_ + byte);
    if (encoding_) {
      store_big_endian(body_ + byte, word | (value & mask) << shift);
    } else {
      value = static_cast<T>(word >> shift & mask);
    }
  }

  /// Sent as given, and ignored on receipt.
  void constant(u32 value, u32 byte, u32 bit, u32 width) { field(value, byte, bit, width); }

  void bytes(std::span<u8> value, u32 byte) {
    if (encoding_) {
      std::ranges::copy(value, body_ + byte);
    } else {
      std::copy_n(body_ + byte, value.size(), value.begin());
    }
  }

 private:
  u8* body_;
  bool encoding_;
};

/// The service identifier, and the addresses that precede the user's private data.
void move_addressing(FieldMover& move, CmMessage& message, u32 header) {
  move.field(message.port_space, 12);
  move.field(message.destination_port, 14);
  u8 version = is_ipv4(message.destination_address) ? 4 : 6;
  move.field(version, header + 1, 0, 4);
  move.field(message.source_port, header + 2);
  const u32 skipped = version == 4 ? 12 : 0;
  for (const auto& [address, place] : {std::pair{&message.source_address, header + 4},
                                       {&message.destination_address, header + 20}}) {
    if (version == 4) (*address)[10] = (*address)[11] = 0xff;
    move.bytes(std::span(*address).subspan(skipped), place + skipped);
  }
}

void move_request(FieldMover& move, CmMessage& message) {
  move.field(message.guid, 16);
  move.field(message.qp, 32, 0, 24);
  move.field(message.responder_resources, 35);
  move.field(message.initiator_depth, 39);
  move.constant(20, 43, 0, 5);  // The time that either manager may take to answer.
  move.constant(20, 47, 0, 5);
  move.field(message.flow_control, 43, 7, 1);
  move.field(message.psn, 44, 0, 24);
  move.field(message.retries, 47, 5, 3);
  move.constant(0xffff, 48, 0, 16);  // The partition.
  u8 mtu_code = message.log_mtu - 7;
  move.field(mtu_code, 50, 0, 4);
  message.log_mtu = std::clamp(mtu_code + 7, 8, 12);
  move.field(message.not_ready_retries, 50, 5, 3);
  move.constant(15, 51, 0, 4);  // How often the request may be repeated.
  move.field(message.shared_receives, 51, 4, 1);
  move.constant(0xffffffff, 52, 0, 32);  // RoCE has no local identifiers.
  move.bytes(message.route.source, 56);
  move.bytes(message.route.destination, 72);
  move.field(message.route.flow_label, 88, 0, 20);
  move.field(message.route.traffic_class, 92);
  move.field(message.route.hop_limit, 93);
  move.field(message.ack_timeout, 95, 0, 5);
  move_addressing(move, message, 140);
}

void move_reply(FieldMover& move, CmMessage& message) {
  move.field(message.qp, 12, 0, 24);
  move.field(message.psn, 20, 0, 24);
  move.field(message.responder_resources, 24);
  move.field(message.initiator_depth, 25);
  move.field(message.flow_control, 26, 7, 1);
  move.field(message.not_ready_retries, 27, 0, 3);
  move.field(message.shared_receives, 27, 3, 1);
  move.field(message.guid, 28);
}

void move_fields(FieldMover move, CmMessage& message) {
  const CmKind kind = message.kind;
  move.field(kind == CmKind::lookup_reply ? message.remote_id : message.local_id, 0);
  if (kind == CmKind::request) {
    move_request(move, message);
  } else if (kind == CmKind::lookup) {
    move.constant(0xffff, 4, 0, 16);
    move_addressing(move, message, 16);
  } else if (kind == CmKind::lookup_reply) {
    move.field(message.reason, 4, 0, 8);
    move.field(message.qp, 8, 0, 24);
    move.field(message.queue_key, 20);
  } else {
    move.field(message.remote_id, 4);
    if (kind == CmKind::reply) move_reply(move, message);
    if (kind == CmKind::reject || kind == CmKind::received)
      move.field(message.about_reply, 8, 0, 2);
    if (kind == CmKind::received) move.constant(22, 9, 0, 5);  // Wait for 17 s more.
    if (kind == CmKind::reject) move.field(message.reason, 10);
    if (kind == CmKind::disconnect) move.field(message.qp, 8, 0, 24);
  }
  message.private_data.resize(private_data_size(kind));
  move.bytes(message.private_data, Mad().size() - mad_header_size - private_data_size(kind));
}

}  // namespace

u32 private_data_size(CmKind kind) {
  switch (kind) {
    case CmKind::request:
      return 92 - ip_header_size;
    case CmKind::received:
      return 222;
    case CmKind::reject:
      return 148;
    case CmKind::reply:
      return 196;
    case CmKind::ready:
    case CmKind::disconnected:
      return 224;
    case CmKind::disconnect:
      return 220;
    case CmKind::lookup:
      return 216 - ip_header_size;
    case CmKind::lookup_reply:
      return 136;
  }
  return 0;
}

Mad encode(const CmMessage& message) {
  Mad mad{};
  std::ranges::copy(mad_start, mad.begin());
  store_big_endian(&mad[8], message.transaction);
  store_big_endian(&mad[16], static_cast<u16>(message.kind));
  CmMessage copy = message;
  move_fields({mad, true}, copy);
  return mad;
}

std::optional<CmMessage> decode_cm_message(std::span<const u8> bytes) {
  Mad mad;
  if (bytes.size() != mad.size()) return std::nullopt;
  std::ranges::copy(bytes, mad.begin());
  CmMessage message{.kind = static_cast<CmKind>(load_big_endian<u16>(&mad[16])),
                    .transaction = load_big_endian<u64>(&mad[8])};
  if (!std::equal(mad_start.begin(), mad_start.end(), mad.begin()) ||
      private_data_size(message.kind) == 0) {
    return std::nullopt;
  }
  move_fields({mad, false}, message);
  return message;
}

}  // namespace softdpa::roce
