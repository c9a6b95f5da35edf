#pragma once

#include <functional>

#include "base/fifo.h"
#include "doca/gpi/binds.h"
#include "doca/gpi/descriptor.h"
#include "nic/nic.h"
#include "nic/queue_pair.h"

namespace softdpa::doca {

/// A flush of a whole channel, which ends with the last of its endpoints.
struct GpiChannelFlush {
  u32 waiting = 0;
  bool failed = false;
};

/// A descriptor that has been taken and has not ended.
struct GpiPending {
  GpiReport report;
  std::optional<u16> last_request;  ///< Its WQE counter. A flush has none: it only waits its turn.
  std::optional<u16> local_bind;
  std::optional<u16> remote_bind;
  bool reads = false;
  std::shared_ptr<GpiChannelFlush> channel_flush;
};

/// One connection of a channel. Apart from making it and connecting `qp`, it is used under the
/// NIC's lock.
class GpiEndpoint final : nic::EventSink, Pinned {
 public:
  /// The most requests between two calls of ring().
  static constexpr u32 ring_blocks = 128;

  /// `on_error` is called once, when the queue pair has entered its error state.
  GpiEndpoint(const nic::ProtectionDomain& domain, u32 own_index, nic::CompletionQueue& completions,
              nic::ReceiveQueue& receives, std::function<void(GpiEndpoint&)> on_error)
      : index(own_index),
        on_error_(std::move(on_error)),
        qp(domain, {.send_ring = nic::Place::of(ring_.data()),
                    .send_blocks = ring_blocks,
                    .send_cq = &completions,
                    .receives = &receives,
                    .shared_receives = true,
                    .receive_cq = &completions,
                    .user_index = own_index,
                    .events = this}) {}

  /// The request takes one block. Returns its WQE counter.
  u16 post(const nic::SendRequest& request) {
    nic::write_send(ring_, posted_, qp.number(), request);
    return posted_++;
  }
  bool has_unrung() const { return posted_ != rung_; }
  u32 ring(nic::Core& core) { return qp.ring(core, rung_ = posted_); }

  const u32 index;
  bool connected = false;
  std::optional<BoundMemory> peer_signals;  ///< Only a GPI peer has them.
  bool ended = false;                       ///< It has failed, or the peer has taken its leave.
  bool lost_work = false;
  u32 pending_reads = 0;
  Fifo<GpiPending> pending;

 private:
  void on_event(nic::Event event) override {
    if (event == nic::Event::qp_last_receive) on_error_(*this);
  }

  const std::function<void(GpiEndpoint&)> on_error_;
  std::array<u8, size_t{ring_blocks} * nic::block_size> ring_;
  u16 posted_ = 0;
  u16 rung_ = 0;

 public:
  nic::QueuePair qp;  ///< Last, so that the NIC has done with the rest before it goes.
};

}  // namespace softdpa::doca
