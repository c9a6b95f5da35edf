// The connection manager's messages, as the 256-byte management datagrams that go to QP 1
// (specification, chapter 12, with the IP addressing of annex A11).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roce/wire.h"

namespace softdpa::roce {

inline constexpr u32 cm_qp = 1;
inline constexpr u32 cm_queue_key = 0x80010000;

/// The values are the datagrams' attribute identifiers.
enum class CmKind : u16 {
  request = 0x10,
  received = 0x11,  ///< The answer will take a while.
  reject = 0x12,
  reply = 0x13,
  ready = 0x14,
  disconnect = 0x15,
  disconnected = 0x16,
  lookup = 0x17,  ///< Asks for the QP of a datagram service.
  lookup_reply = 0x18,
};

/// Bytes of private data that a message of this kind holds for its user.
u32 private_data_size(CmKind kind);

/// Each kind carries only some of these. "Local" is the sender.
struct CmMessage {
  CmKind kind = CmKind::request;
  u64 transaction = 0;  ///< An answer repeats that of its question.
  u64 guid = 0;
  u32 local_id = 0;
  u32 remote_id = 0;
  u16 port_space = 0;
  u16 source_port = 0;
  u16 destination_port = 0;
  Route route;
  Gid source_address{};  ///< As the programs named them, which need not be as the route has it.
  Gid destination_address{};
  u32 qp = 0;
  u32 psn = 0;
  u32 queue_key = 0;
  u16 reason = 0;            ///< Of a reject, or the status of a lookup.
  bool about_reply = false;  ///< What a reject or a receipt answers, if not a request.
  u8 responder_resources = 0;
  u8 initiator_depth = 0;
  u8 retries = 0;
  u8 not_ready_retries = 0;
  u8 log_mtu = 10;
  u8 ack_timeout = 0;
  bool flow_control = false;
  bool shared_receives = false;
  std::vector<u8> private_data;  ///< Arrives padded with zeros to private_data_size().
};

using Mad = std::array<u8, 256>;

Mad encode(const CmMessage& message);
std::optional<CmMessage> decode_cm_message(std::span<const u8> bytes);

}  // namespace softdpa::roce
