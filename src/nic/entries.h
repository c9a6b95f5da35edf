// Building work queue entries and reading completions: the one copy of this code, for every API.
// It works on plain bytes, wherever they lie, and knows nothing of the NIC.
#pragma once

#include <span>

#include "nic/formats.h"
#include "roce/wire.h"

namespace softdpa::nic {

inline constexpr u32 max_sges = 30;
inline constexpr u32 max_inline = 924;
inline constexpr u32 max_queue_size = 32768;  ///< Blocks or entries: the counters have 16 bits.

/// A piece of registered memory. It is laid out like ibv_sge.
struct Sge {
  u64 address = 0;
  u32 length = 0;
  u32 key = 0;
};

struct SendRequest {
  WqeOpcode opcode = WqeOpcode::nop;
  u8 flags = 0;  ///< Of wqe_flag.
  WaitUntil until = WaitUntil::completions_reach;
  u32 immediate = 0;
  u32 key = 0;      ///< Remote. For a wait, the word's local key or the completion queue's number.
  u64 address = 0;  ///< Remote, or of the word to wait on.
  u64 operand = 0;  ///< To add, to swap in, or to wait for.
  u64 compare = 0;  ///< For a wait, the mask.
  const AddressVector* destination = nullptr;  ///< On a UD queue pair, and only there.
  const EthernetSegment* ethernet = nullptr;   ///< On a raw one, and only there.
  std::span<const Sge> sges;                   ///< At most max_sges. A copy takes source, target.
  std::span<const u8> inline_data;             ///< At most max_inline, in place of `sges`.
};

/// Blocks that write_send() will take for it.
u32 blocks_for(const SendRequest& request);
/// The most that a request within these limits can take.
u32 max_blocks_for(roce::Service service, u32 sges, u32 inline_bytes);

/// Writes an entry at block number `producer` of a ring, whose size is a power of two, wrapping at
/// its end. Returns the blocks taken. The caller has made sure of the room.
u32 write_send(std::span<u8> ring, u32 producer, u32 qp, const SendRequest& request);

/// Fills a receive entry's scatter list, which has room for all of `sges`, and terminates it.
void write_receive(std::span<u8> list, std::span<const Sge> sges);

AddressVector make_address_vector(const roce::Route& route, u32 gid_index, u32 qp, u32 queue_key);

/// Marks every entry of a fresh completion ring as not yet written.
void clear_completions(std::span<Cqe> ring);

/// Entry number `index` since the queue was made, or null if the NIC has not written it yet.
inline const Cqe* completion_at(std::span<const Cqe> ring, u32 index) {
  const Cqe& entry = ring[index & (ring.size() - 1)];
  const u8 last = __atomic_load_n(&entry.opcode_and_owner, __ATOMIC_ACQUIRE);
  const bool odd_lap = (index & ring.size()) != 0;
  return (last & 1) == odd_lap && last >> 4 != u8(CqeOpcode::invalid) ? &entry : nullptr;
}

/// Stores a counter of a doorbell record, after everything that it announces.
inline void publish(be32& word, u32 value) {
  __atomic_store_n(reinterpret_cast<u32*>(&word), swap_big_endian(value), __ATOMIC_RELEASE);
}

}  // namespace softdpa::nic
