// The layouts of mlx5 work and completion queue entries, as rdma-core's mlx5dv.h publishes them.
// Programs read and write these directly, so they are exact to the bit.
#pragma once

#include <array>
#include <string_view>

#include "base/endian.h"

namespace softdpa::nic {

inline constexpr u32 segment_size = 16;
/// A send queue is counted in blocks. An entry takes a whole number of them, and may wrap.
inline constexpr u32 block_size = 64;
inline constexpr u32 max_segments = 63;

/// Ends a receive entry's scatter list early. No key ever has this value.
inline constexpr u32 terminating_key = 0x100;

enum class WqeOpcode : u8 {
  nop = 0x00,
  write = 0x08,
  write_immediate = 0x09,
  send = 0x0a,
  send_immediate = 0x0b,
  wait =
      0x0f,  ///< Its segments are our own: a remote one for the place, an atomic one for the test.
  read = 0x10,
  compare_swap = 0x11,
  fetch_add = 0x12,
  copy = 0x2f,  ///< Between two local buffers: two data segments, the source first.
};

/// What a wait entry waits for. The first counts a completion queue's entries since it was made;
/// the others test a 64-bit word of registered memory, in the host's byte order, after masking it.
enum class WaitUntil : u8 { completions_reach, equal, not_equal, greater };

/// Bits of ControlSegment::flags.
namespace wqe_flag {
inline constexpr u8 solicited = 0x02;
inline constexpr u8 signaled = 0x08;  ///< Errors give a completion without it.
inline constexpr u8 fence_mask = 0xe0;
inline constexpr u8 small_fence = 0x20;   ///< After earlier local operations.
inline constexpr u8 strong_fence = 0x60;  ///< After everything earlier has completed.
inline constexpr u8 fence = 0x80;         ///< After earlier reads and atomics.
}  // namespace wqe_flag

struct ControlSegment {
  u8 modifier;
  u8 index[2];  ///< Not checked: programs that build their entries once leave old ones here.
  WqeOpcode opcode;
  be32 qp_and_segments;  ///< 24 and 8 bits.
  u8 reserved[3];
  u8 flags;
  be32 immediate;
};

struct RemoteSegment {
  be64 address;
  be32 key;
  be32 reserved;
};

struct AtomicSegment {
  be64 operand;
  be64 compare;
};

struct DataSegment {
  /// In `length`: the data itself follows this word, and runs on into the next segments.
  static constexpr u32 is_inline = 1U << 31;

  be32 length;
  be32 key;
  be64 address;
};

/// Follows the control segment of a send on a raw Ethernet queue.
struct EthernetSegment {
  static constexpr u8 ip_checksum = 0x40;  ///< In `checksums`, like the next.
  static constexpr u8 transport_checksum = 0x80;
  /// In `inline_size`: `start` is a tag to insert, of 802.1Q or, with the next bit, of 802.1ad.
  static constexpr u16 insert_vlan = 0x8000;
  static constexpr u16 service_vlan = 0x4000;

  u8 reserved[4];
  u8 checksums;
  u8 reserved1[7];
  be16 inline_size;  ///< Bytes of the frame that begin at `start`, and run into the next segments.
  be16 start;
};

/// Where a datagram goes.
struct AddressVector {
  be32 queue_key;
  be32 reserved;
  be32 qp;  ///< The low 24 bits.
  u8 rate_and_level;
  u8 reserved1[7];
  std::array<u8, 6> mac;
  u8 traffic_class;
  u8 hop_limit;
  be32 gid_index_and_flow;  ///< The source's index in bits 20 to 27, over the flow label.
  std::array<u8, 16> gid;
};

/// Starts each entry of a linked receive queue.
struct NextSegment {
  be16 reserved;
  be16 next;
  u8 reserved1[12];
};

/// The counters that a queue pair's owner publishes. A shared receive queue uses the first word,
/// and a completion queue keeps its consumer index there.
struct DoorbellRecord {
  be32 receive;
  be32 send;
};

enum class CqeOpcode : u8 {
  request = 0,
  write_immediate = 1,
  send = 2,
  send_immediate = 3,
  request_error = 13,
  receive_error = 14,
  invalid = 15,
};

enum class Syndrome : u8 {
  none = 0,
  local_length = 0x01,
  local_operation = 0x02,
  local_protection = 0x04,
  flushed = 0x05,
  bad_response = 0x10,
  remote_invalid_request = 0x12,
  remote_access = 0x13,
  remote_operation = 0x14,
  retries_exceeded = 0x15,
  not_ready_exceeded = 0x16,
};

struct Cqe {
  static constexpr u8 solicited = 0x02;  ///< In `opcode_and_owner`.

  /// Bits of `frame_checks` and `frame_headers`.
  static constexpr u8 link_ok = 1, ip_ok = 2, transport_ok = 4;
  static constexpr u8 vlan_stripped = 1, fragment = 2, ipv6 = 4, ipv4 = 8, tcp = 0x10, udp = 0x20;

  u8 reserved[12];
  be32 frame_hash;  ///< From receive-side scaling.
  u8 reserved3[4];
  be16 frame_sum;  ///< The ones' complement sum of what follows the frame's link header.
  u8 reserved4[2];
  be32 flags_and_source_qp;  ///< Bits 28 and 29 are non-zero if a GRH precedes the data.
  u8 frame_checks;
  u8 frame_headers;
  be16 frame_vlan;
  be32 user_index;
  be32 immediate;
  be32 reserved2;
  be32 length;
  be64 timestamp;  ///< In an error, its last byte is the syndrome.
  be32 opcode_and_qp;
  be16 wqe_counter;
  u8 signature;
  u8 opcode_and_owner;  ///< Written last. The owner bit is the parity of the lap.

  CqeOpcode opcode() const { return static_cast<CqeOpcode>(opcode_and_owner >> 4); }
  bool failed() const { return opcode() >= CqeOpcode::request_error; }
  bool is_request() const {
    return opcode() == CqeOpcode::request || opcode() == CqeOpcode::request_error;
  }
  Syndrome syndrome() const { return static_cast<Syndrome>(failed() ? timestamp & 0xff : 0); }
  WqeOpcode wqe_opcode() const { return static_cast<WqeOpcode>(opcode_and_qp >> 24); }
  u32 qp() const { return opcode_and_qp & 0xffffff; }
  u32 source_qp() const { return flags_and_source_qp & 0xffffff; }
  bool has_grh() const { return (flags_and_source_qp >> 28 & 3) != 0; }
};

static_assert(sizeof(ControlSegment) == 16 && sizeof(AddressVector) == 48 && sizeof(Cqe) == 64 &&
              sizeof(EthernetSegment) == 16);

/// In words, for reports.
std::string_view name_of(WqeOpcode opcode);
std::string_view name_of(Syndrome syndrome);

}  // namespace softdpa::nic
