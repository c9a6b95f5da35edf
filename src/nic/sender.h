#pragma once

#include "nic/link.h"
#include "nic/queue_pair.h"
#include "nic/work.h"
#include "roce/adaptation.h"

namespace softdpa::nic {

/// A queue pair's send side: it takes entries from the ring, feeds them to the requester in their
/// turn, moves their payloads, and completes them in order.
class Sender final : roce::Requester::Owner {
 public:
  explicit Sender(QpContext& qp) : qp_(qp) {}

  void start();
  /// Applies the attributes' timers and limits.
  void configure();
  void fetch(u16 producer, Payload payload);
  /// Sends one packet or does one local operation. Returns its cost, or 0 if nothing can go now.
  u32 send_next();
  void receive(const roce::Packet& packet, const u8* payload);

  Nanoseconds deadline() const { return requester_.deadline(); }
  void expire();
  /// The peer has seen our packets marked.
  void slow_down();
  /// No answer can come now, so the retries need not take their time.
  void peer_died();

  /// Completes everything as flushed.
  void flush();
  void reset();
  /// With nothing pending, counts blocks from 0 again.
  void rewind();

  u32 pending() const { return works_.size(); }
  u64 finished() const { return finished_; }
  bool is_drained() const { return requester_.pending() == 0; }
  bool receiver_not_ready() const { return requester_.receiver_not_ready(); }
  u32 next_psn() const { return requester_.next_psn(); }
  /// Whether any response has ever come.
  bool has_heard() const { return has_heard_; }
  /// Whether the peer's NIC has dealt with what was sent to it. It needs a link.
  bool was_delivered() const;

  bool told_of_peer = false;  ///< peer-gone has been raised.

 private:
  bool place(u32 offset, const u8* data, u32 length) override;
  void complete(roce::Outcome outcome) override;

  void capture(Work& work);
  bool issue(Work& work);
  u32 send_packet(roce::Requester::Outgoing& out);
  void prepare_for_refusal(const roce::Packet& packet);
  Path path_of_datagram(const Work& work) const;
  u32 run_locally(Work& work);
  bool send_frame(Work& work);
  bool wait_is_over(Work& work);
  void copy(Work& work);
  void finish();
  void retire(Syndrome syndrome);
  void report(const Work& work) const;
  void report_overrun(u32 blocks) const;

  QpContext& qp_;
  roce::Requester requester_{*this};
  std::unique_ptr<roce::Adaptation> adaptation_;  ///< For a reliable connection over the wire.
  /// Rung and not yet finished. The requester has the first requester_.pending() of them.
  Fifo<Work> works_;
  u16 fetched_ = 0;
  u32 barriers_ = 0;
  u32 captured_ = 0;
  u64 finished_ = 0;
  u64 link_mark_ = 0;  ///< What our link had sent, after our last packet.
  bool waits_for_debugger_ = false;
  bool excused_ = false;
  bool has_heard_ = false;
};

}  // namespace softdpa::nic
