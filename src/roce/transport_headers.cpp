#include "roce/transport_headers.h"

#include "base/endian.h"

namespace softdpa::roce {
namespace {

constexpr u8 solicited_bit = 0x80;
constexpr u8 migrated_bit = 0x40;
constexpr u32 ack_request_bit = 1U << 31;
constexpr u32 congestion_bit = 1U << 30;
constexpr u16 default_partition = 0xffff;
constexpr u32 largest_payload = 4 * KiB;

/// Calls `field` on each member that the extended headers hold, in their order.
template <class Field>
void visit_extended_headers(Packet& packet, Field&& field) {
  if (packet.opcode == congestion_notice) {
    u64 reserved = 0;
    field(reserved);
    return field(reserved);
  }
  const Meaning meaning = packet.meaning();
  const Operation operation = meaning.operation;
  if (packet.service() == Service::ud) {
    field(packet.key);
    field(packet.source_qp);
  }
  if (fetches(operation) || (operation == Operation::write && meaning.first)) {
    field(packet.address);
    field(packet.key);
    if (!is_atomic(operation)) field(packet.total);
  }
  if (is_response(operation) && (meaning.first || meaning.last)) {
    u32 word = u32{packet.syndrome} << 24 | packet.immediate;
    field(word);
    packet.syndrome = word >> 24;
    packet.immediate = word & psn_mask;
  }
  if (is_atomic(operation) || operation == Operation::atomic_response) field(packet.operand);
  if (is_atomic(operation)) field(packet.compare);
  if (meaning.immediate) field(packet.immediate);
}

bool is_served(const Packet& packet) {
  const Meaning meaning = packet.meaning();
  switch (packet.service()) {
    case Service::rc:
      return meaning.operation != Operation::invalid;
    case Service::uc:
      return meaning.operation == Operation::send || meaning.operation == Operation::write;
    case Service::ud:
      return meaning.operation == Operation::send && meaning.first && meaning.last;
  }
  return packet.opcode == congestion_notice;
}

bool carries_payload(const Packet& packet) {
  const Operation operation = packet.meaning().operation;
  return packet.opcode != congestion_notice &&
         (operation == Operation::send || operation == Operation::write ||
          operation == Operation::read_response);
}

}  // namespace

TransportHeaders::TransportHeaders(const Packet& packet) {
  const auto put = [this](auto value) {
    store_big_endian(&bytes_[size_], value);
    size_ += sizeof value;
  };
  put(packet.opcode);
  put(u8(((packet.flags & Packet::solicited) != 0 ? solicited_bit : 0) | migrated_bit |
         padding_of(packet) << 4));
  put(default_partition);
  put((packet.opcode == congestion_notice ? congestion_bit : 0) | (packet.dest_qp & qpn_mask));
  put(((packet.flags & Packet::ack_request) != 0 ? ack_request_bit : 0) | packet.psn);
  Packet copy = packet;
  visit_extended_headers(copy, put);
}

std::optional<ParsedPacket> parse_packet(std::span<const u8> bytes) {
  if (bytes.size() < bth_size || bytes.size() % 4 != 0) return std::nullopt;
  const u32 version = bytes[1] & 15;
  const u32 padding = bytes[1] >> 4 & 3;
  const u16 partition = load_big_endian<u16>(&bytes[2]) | 0x8000;  // Of a full member or not.
  const u32 sequence = load_big_endian<u32>(&bytes[8]);
  Packet packet{.opcode = bytes[0],
                .flags = u8(((bytes[1] & solicited_bit) != 0 ? Packet::solicited : 0) |
                            ((sequence & ack_request_bit) != 0 ? Packet::ack_request : 0)),
                .dest_qp = load_big_endian<u32>(&bytes[4]) & qpn_mask,
                .psn = sequence & psn_mask};
  if (version != 0 || partition != default_partition || !is_served(packet)) return std::nullopt;

  size_t size = bth_size;
  visit_extended_headers(packet, [&]<class T>(T& value) {
    if (size + sizeof value <= bytes.size()) value = load_big_endian<T>(&bytes[size]);
    size += sizeof value;
  });
  if (size + padding > bytes.size()) return std::nullopt;
  const size_t length = bytes.size() - size - padding;
  if (length > (carries_payload(packet) ? largest_payload : 0)) return std::nullopt;
  packet.length = length;
  packet.source_qp &= qpn_mask;
  return ParsedPacket{packet, bytes.subspan(size, length)};
}

}  // namespace softdpa::roce
