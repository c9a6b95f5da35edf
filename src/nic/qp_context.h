#pragma once

#include "nic/receiver.h"
#include "nic/sender.h"

namespace softdpa::nic {

/// All that the NIC knows of a queue pair. Like everything behind the core, it is used under the
/// lock.
class QpContext : Pinned {
 public:
  QpContext(Core& owner, const ProtectionDomain& own_domain, const QpConfig& own_config,
            QueuePair::Shared& own_shared)
      : core(owner), domain(own_domain), config(own_config), shared(own_shared) {}

  QpState state() const { return shared.state.load(std::memory_order_relaxed); }
  void modify(QpState to, const QpAttributes& wanted);

  void receive(const Arrival& arrival);
  /// Sends up to a batch. Returns what that cost.
  u32 transmit();
  Nanoseconds deadline() const { return std::min(sender.deadline(), paced_until_); }
  void expire();

  // For the two sides.

  roce::Connection connection() const;
  u32 segment_limit() const;
  /// Where the payload goes; or null, having arranged to be run again when the packet can go.
  u8* reserve(roce::Packet& packet);
  /// Fetches it, from `offset` in a list. Unless that is refused, the packet must be sent next.
  Refusal gather(const roce::Packet& packet, std::span<const Sge> list, u32 offset, u8* payload,
                 u32 needed = 0);
  void complete(CompletionQueue& queue, Cqe& entry, CqeOpcode opcode, Syndrome syndrome);
  /// Enters the error state with an event, for a failure that no completion tells of.
  void fail(Event event);
  void enter_error();
  void report(const std::string& what, std::string request) const;
  Refusal why_silent() const;

  Core& core;
  ProtectionDomain domain;
  QpConfig config;
  QueuePair::Shared& shared;
  const HostCall made_at = current_host_call();
  u32 number = 0;
  QpAttributes attributes;
  Path path;
  bool peer_died = false;
  Sender sender{*this};
  Receiver receiver{*this};

  // The core's book-keeping: which of its lists this is in.
  Nanoseconds alarm = roce::never;
  bool ready = false;
  bool stalled = false;
  bool watched = false;
  bool owing = false;

 private:
  void receive_from_wire(const Arrival& arrival);
  void send_congestion_notice();
  void accept(const roce::Packet& packet, const u8* payload);
  void notify(Event event) const;
  bool is_paced() const;
  Pacer::Flow flow() const;

  Nanoseconds paced_until_ = roce::never;
  Nanoseconds next_notice_{};
  bool announce_first_packet_ = false;
  bool flushed_ = false;
};

}  // namespace softdpa::nic
