// The transport headers of a RoCE packet, decoded (InfiniBand specification, volume 1, chapter 9).
//
// A packet here may be a *segment*: several consecutive wire packets of one message in one piece.
// It takes all of their sequence numbers, so cutting it up (wire.h) gives exactly the packets that
// a card would have sent, and nothing about the protocol depends on what a link can carry.
#pragma once

#include <array>

#include "base/types.h"

namespace softdpa::roce {

/// The values are the top three bits of an opcode.
enum class Service : u8 { rc = 0x00, uc = 0x20, ud = 0x60 };

enum class Operation : u8 {
  invalid,
  send,
  write,
  read,
  compare_swap,
  fetch_add,
  read_response,
  acknowledge,
  atomic_response,
};

constexpr bool is_atomic(Operation operation) {
  return operation == Operation::compare_swap || operation == Operation::fetch_add;
}
/// Whether the answer carries data, so that an acknowledgement cannot stand in for it.
constexpr bool fetches(Operation operation) {
  return operation == Operation::read || is_atomic(operation);
}
constexpr bool is_response(Operation operation) {
  return operation >= Operation::read_response;
}

/// What an opcode says.
struct Meaning {
  Operation operation = Operation::invalid;
  bool first = true;  ///< Of its message.
  bool last = true;
  bool immediate = false;
};

inline constexpr std::array<Meaning, 32> meanings = {{
    {Operation::send, true, false},
    {Operation::send, false, false},
    {Operation::send, false, true},
    {Operation::send, false, true, true},
    {Operation::send},
    {Operation::send, true, true, true},
    {Operation::write, true, false},
    {Operation::write, false, false},
    {Operation::write, false, true},
    {Operation::write, false, true, true},
    {Operation::write},
    {Operation::write, true, true, true},
    {Operation::read},
    {Operation::read_response, true, false},
    {Operation::read_response, false, false},
    {Operation::read_response, false, true},
    {Operation::read_response},
    {Operation::acknowledge},
    {Operation::atomic_response},
    {Operation::compare_swap},
    {Operation::fetch_add},
}};

/// By Operation: the lowest opcode that has it.
inline constexpr std::array<u8, 9> first_opcodes = {31, 0, 6, 12, 19, 20, 13, 17, 18};

/// The inverse of `meanings`. Only the last packet of a message carries its immediate.
constexpr u8 opcode_for(Service service, Meaning meaning) {
  u32 opcode = first_opcodes[static_cast<u8>(meaning.operation)];
  if (meaning.operation == Operation::send || meaning.operation == Operation::write) {
    opcode += meaning.last ? (meaning.first ? 4 : 2) + meaning.immediate : !meaning.first;
  } else if (meaning.operation == Operation::read_response) {
    opcode += meaning.last ? 2 + meaning.first : !meaning.first;
  }
  return static_cast<u8>(service) | opcode;
}

/// The opcode that asks a sender to slow down (annex A17). It belongs to no service.
inline constexpr u8 congestion_notice = 0x81;

/// The syndrome byte of a response.
namespace syndrome {
inline constexpr u8 kind_mask = 0xe0;
inline constexpr u8 ack = 0x1f;        ///< With no credit count.
inline constexpr u8 not_ready = 0x20;  ///< Plus the code of the time to wait.
inline constexpr u8 out_of_sequence = 0x60;
inline constexpr u8 invalid_request = 0x61;
inline constexpr u8 access_error = 0x62;
inline constexpr u8 operation_error = 0x63;
}  // namespace syndrome

inline constexpr u32 psn_mask = 0xffffff;
inline constexpr u32 qpn_mask = 0xffffff;
inline constexpr u32 max_message = GiB;
/// Reads and atomics that one connection can have outstanding.
inline constexpr u32 max_fetches = 16;

/// How far `psn` is ahead of `base`, in a space of 24 bits; negative if it is behind.
constexpr i32 psn_distance(u64 base, u64 psn) {
  return static_cast<i32>(static_cast<u32>(psn - base) << 8) >> 8;
}

/// Wire packets, and so sequence numbers, that a payload takes.
constexpr u32 packets_for(u32 bytes, u32 log_mtu) {
  return bytes == 0 ? 1 : ((bytes - 1) >> log_mtu) + 1;
}

/// Every bit pattern is a valid object, so one may be copied from memory that a peer writes.
struct Packet {
  static constexpr u8 solicited = 1;
  static constexpr u8 ack_request = 2;

  u8 opcode = 0;
  u8 flags = 0;
  u8 syndrome = 0;
  u8 log_mtu = 0;  ///< Where a segment would be cut.
  u32 dest_qp = 0;
  u32 source_qp = 0;  ///< Only datagrams carry it on the wire.
  u32 psn = 0;
  u32 length = 0;     ///< Of the payload.
  u32 immediate = 0;  ///< In a response, the message sequence number.
  u32 key = 0;        ///< The remote key, or a datagram's queue key.
  u32 total = 0;      ///< The length of a whole read or write.
  u64 address = 0;
  u64 operand = 0;  ///< What an atomic adds or swaps in; in its response, the old value.
  u64 compare = 0;

  Service service() const { return static_cast<Service>(opcode & 0xe0); }
  Meaning meaning() const { return meanings[opcode & 0x1f]; }

  /// Whether the wire packets that this stands for have the lengths that a receiver with this MTU
  /// demands: all full, but for the last of a message.
  bool fits(u32 own_log_mtu) const {
    const u32 mtu = 1U << own_log_mtu;
    if (log_mtu == own_log_mtu) return meaning().last || (length != 0 && length % mtu == 0);
    return meaning().last && length <= mtu && log_mtu < 32 && length <= 1U << log_mtu;
  }
};

/// What both halves of a queue pair know of their connection.
struct Connection {
  Service service = Service::rc;
  u8 log_mtu = 10;
  u32 own_qp = 0;
  u32 peer_qp = 0;
};

}  // namespace softdpa::roce
