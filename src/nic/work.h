#pragma once

#include <vector>

#include "nic/key_table.h"
#include "roce/requester.h"

namespace softdpa::nic {

/// A send queue entry, decoded. The NIC works from this copy, so the ring is free again as soon as
/// the doorbell returns.
struct Work {
  /// Its operation is `invalid` if it sends nothing: a local operation, or one at fault.
  roce::Request request;
  WqeOpcode opcode = WqeOpcode::nop;
  WaitUntil until = WaitUntil::completions_reach;
  u8 flags = 0;
  u8 blocks = 0;
  u16 counter = 0;
  bool in_bytes = false;    ///< The payload is in `bytes`, not behind `sges`.
  bool is_frame = false;    ///< It may start in `bytes` and go on behind `sges`.
  bool is_watched = false;  ///< A DoorbellWitness wants to hear of its completion.
  Syndrome fault = Syndrome::none;
  Refusal reason = nullptr;
  std::vector<Sge> sges;
  std::vector<u8> bytes;
  AddressVector destination;
  EthernetSegment offloads;

  /// Whether it may have to wait for something before it, and so must not be read early.
  bool is_barrier() const {
    return (flags & wqe_flag::fence_mask) != 0 || opcode == WqeOpcode::wait;
  }

  void refuse(Syndrome syndrome, Refusal why) {
    request.operation = roce::Operation::invalid;
    fault = syndrome;
    reason = why;
  }
};

/// Decodes the entry at block `counter` of a ring of `size` blocks, of which `rung` have been
/// handed over from there on. Whatever is wrong with it becomes its fault.
void decode_work(const Place& ring, u32 size, u16 counter, u32 rung, roce::Service service,
                 bool raw, Work& work);

}  // namespace softdpa::nic
