#pragma once

#include <atomic>
#include <memory>

#include "base/status.h"
#include "nic/completion_queue.h"
#include "nic/receive_queue.h"

namespace softdpa::nic {

class FramePath;
class QpContext;

/// The values are libibverbs'.
enum class QpState : u8 {
  reset,
  init,
  ready_to_receive,
  ready_to_send,
  draining,
  send_error,
  error
};

std::string_view name_of(QpState state);

struct QpConfig {
  roce::Service service = roce::Service::rc;
  Place send_ring;
  u32 send_blocks = 0;  ///< A power of two, or 0 for a queue pair that sends nothing.
  CompletionQueue* send_cq = nullptr;
  ReceiveQueue* receives = nullptr;  ///< Null if it receives nothing.
  bool shared_receives = false;
  CompletionQueue* receive_cq = nullptr;
  u32 user_index = 0;  ///< 24 bits, given back in each completion.
  EventSink* events = nullptr;
  /// With service UC, makes it a raw queue pair, whose messages are Ethernet frames: see ether/.
  FramePath* ethernet = nullptr;
  bool strip_vlan = false;  ///< From the frames that it receives.
  /// Of a library's own, in the first piece of each message. Reports leave them out.
  u32 envelope_bytes = 0;
};

/// Each takes effect at the transition that the specification names for it. The defaults connect.
struct QpAttributes {
  u32 access = 0;  ///< What the peer may do.
  u32 queue_key = 0;

  // From init to ready_to_receive.
  roce::Route route;
  u32 peer_qp = 0;
  u32 receive_psn = 0;
  u8 log_mtu = 12;         ///< From 8 to 12.
  u8 served_fetches = 16;  ///< Reads and atomics are refused if it is 0.
  u8 not_ready_timer = 1;  ///< A code for roce::not_ready_delay().

  // From there to ready_to_send.
  u32 send_psn = 0;
  u8 timeout = 14;  ///< A code for roce::ack_timeout().
  u8 retries = 7;
  u8 not_ready_retries = 7;  ///< 7 is for ever.
  u8 fetches = 16;
  /// Retries do not run out before this long has passed with no progress.
  Nanoseconds patience{0};
  /// It enters the error state when the peer's process ends, even with nothing in flight.
  bool ends_with_peer = false;

  bool report_drained = false;  ///< On the way to draining.
};

/// When a send or a write reads its payload.
enum class Payload {
  when_sent,
  /// During the doorbell, for up to 1 MiB in the queue. The excess, and whatever is behind a fence
  /// or a wait, is read when it is sent.
  at_doorbell,
};

/// The NIC's end of a queue pair. The owner writes entries with write_send() and rings. Everything
/// here is safe from any thread.
///
/// Local operations (no-op, copy and wait) run in their turn, once all before them has completed.
/// They need the state ready_to_send, but no peer.
class QueuePair : Pinned {
 public:
  QueuePair(const ProtectionDomain& domain, const QpConfig& config);
  ~QueuePair();

  /// No other process that shares the card has the same.
  u32 number() const { return number_; }
  QpState state() const { return shared_.state; }

  /// As last set, but with the sequence numbers as they are now.
  QpAttributes attributes() const;
  /// Fails with invalid_value, and changes nothing, on a transition that the specification does not
  /// have or on a value out of range. After `reset` the queues' counters start from 0 again.
  void modify(QpState to, const QpAttributes& attributes);
  void modify(QpState to) { modify(to, attributes()); }
  /// Takes it from wherever it is, between reset and ready_to_receive, to ready_to_send.
  void connect(const QpAttributes& attributes);

  /// Hands over the entries up to block `producer`, modulo 2^16, and does as much of them as it can
  /// without waiting. The entries are copied, so their blocks may be written again at once. Before
  /// ready_to_send they are held. Returns bad_state, having done nothing, in reset or after a fork.
  Status ring(u16 producer, Payload payload = Payload::when_sent);
  /// The same for a Feeder, which has the lock. Returns what it cost.
  u32 ring(Core& core, u16 producer);
  /// To be called after posting receives. In the error state it flushes them; otherwise it is free.
  void receives_posted();

  // For an owner that must connect a queue pair before it knows what the queues will be.

  /// The ring counts from 0. Fails with in_use while requests of an earlier one are unfinished.
  void set_sends(Place ring, u32 blocks, CompletionQueue& cq);
  /// What was rung goes on, with no completions.
  void drop_sends();
  /// Only in reset, or while it has no receive queue.
  void set_receives(const ProtectionDomain& domain, ReceiveQueue* receives, CompletionQueue* cq);

  /// Blocks whose work is over, whether or not they asked for a completion. It takes no lock.
  u32 finished_blocks() const { return shared_.finished_blocks.load(std::memory_order_acquire); }

  struct Counts {
    u64 rung = 0;  ///< Entries, like the next two.
    u64 finished = 0;
    u64 received = 0;
    bool receiver_not_ready = false;
    bool peer_gone = false;
    bool draining = false;  ///< In that state, with requests still in flight.
  };
  Counts counts() const;
  /// For an owner that fails a request without posting it. Raises peer-gone if that is why.
  void report_if_peer_died() const;

  /// What is read without the lock.
  struct Shared {
    std::atomic<QpState> state = QpState::reset;
    std::atomic<u32> finished_blocks = 0;
  };

 private:
  void flush_receives();

  Nic& nic_;
  Shared shared_;
  std::unique_ptr<QpContext> context_;
  u32 number_;
};

}  // namespace softdpa::nic
