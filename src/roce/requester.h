// The half of a queue pair that sends requests (specification, section 9.7).
//
// Recovery is go-back-N. Three marks move along the sequence numbers, which are kept in 64 bits so
// that only the wire wraps: everything before `unacked_` is done, `next_` is sent next, and nothing
// from `highest_` on has ever been sent. A NAK or a timeout moves `next_` back to `unacked_`. A
// read takes the numbers of its responses, and only those responses can move `unacked_` across it,
// so a later acknowledgement proves that some were lost.
//
// The owner brings packets and the time, takes packets with peek() and sent(), and calls expire()
// at deadline(). Payloads stay with the owner.
#pragma once

#include "base/fifo.h"
#include "roce/packet.h"
#include "roce/timers.h"

namespace softdpa::roce {

struct Request {
  Operation operation = Operation::send;
  bool has_immediate = false;
  bool solicited = false;
  u32 length = 0;  ///< At most max_message; 8 for an atomic; within the MTU for a datagram.
  u32 immediate = 0;
  u32 key = 0;
  u64 address = 0;  ///< For a datagram, the number of the QP that it goes to.
  u64 operand = 0;
  u64 compare = 0;
};

enum class Outcome : u8 {
  success,
  local_error,  ///< The owner could not read or place the payload.
  bad_response,
  invalid_request,
  access_error,
  operation_error,
  retries_exceeded,
  not_ready_exceeded,
};

class Requester {
 public:
  /// Both calls concern the oldest request.
  class Owner {
   public:
    /// Stores part of what a read or an atomic fetched.
    virtual bool place(u32 offset, const u8* data, u32 length) = 0;
    /// After anything but success the requester has dropped all requests.
    virtual void complete(Outcome outcome) = 0;

   protected:
    ~Owner() = default;
  };

  struct Limits {
    u32 fetches = 1;       ///< Reads and atomics in flight.
    u32 window = 1 << 20;  ///< Sequence numbers in flight, at most this default.
    /// Inside a long message, an acknowledgement is asked for this often. A power of two.
    u32 packets_per_ack = 16;
    /// A longer read is asked for in pieces of this many packets. It must not change under a read.
    u32 read_piece = max_message;
  };

  /// A packet to send, and where its payload is.
  struct Outgoing {
    Packet packet;
    u32 request = 0;  ///< Counted from the oldest that has not completed.
    u32 offset = 0;
  };

  struct Marks {
    u64 unacked;
    u64 next;
    u64 highest;
  };

  explicit Requester(Owner& owner) : owner_(owner) {}

  void start(const Connection& connection, u32 psn);
  void configure(const RetryPolicy& policy, const Limits& limits);
  /// Drops all requests, with no completions.
  void stop();

  void post(const Request& request);
  /// Requests that have not completed, and the reads and atomics among them.
  u32 pending() const { return queue_.size(); }
  u32 pending_fetches() const { return pending_fetches_; }
  bool has_unsent() const { return cursor_ < queue_.size(); }
  bool receiver_not_ready() const { return probing_; }
  u32 next_psn() const { return assigned_ & psn_mask; }
  Marks marks() const { return {unacked_, next_, highest_}; }

  /// The next packet, if one may go now: a segment of up to `max_payload` bytes, or of one MTU if
  /// that is more. It changes nothing, and is followed by sent(), abandon() or neither.
  bool peek(Outgoing& out, u32 max_payload) const;
  void sent(const Outgoing& out, Nanoseconds now);
  /// The payload cannot be read. The request fails once those before it have completed.
  void abandon(const Outgoing& out);

  void receive(const Packet& packet, const u8* payload, Nanoseconds now);

  Nanoseconds deadline() const { return timer_.deadline(); }
  bool pausing() const { return timer_.pausing(); }
  void expire(Nanoseconds now);
  /// In place of expire(), if the owner knows that the answer is only late.
  void postpone(Nanoseconds now) { timer_.restart(now); }
  /// In place of expire(): goes back, and uses up no retry.
  void repeat(Nanoseconds now);

 private:
  struct Entry {
    Request request;
    u64 first = 0;
    u64 end = 0;
    bool abandoned = false;
  };

  /// How much of a fetch's answer is left from `psn` to the end of the piece that holds it.
  u32 left_in_piece(const Entry& entry, u64 psn) const;
  bool may_fetch(const Entry& entry) const;
  bool acknowledge(u64 end);
  void receive_nak(const Packet& packet, u64 psn, Nanoseconds now);
  void receive_fetched(const Packet& packet, const u8* payload);
  void advance(u64 psn);
  void retire();
  void recover();
  void rewind();
  void fail(Outcome outcome);

  Owner& owner_;
  Connection connection_;
  Limits limits_;
  RetryTimer timer_;
  Fifo<Entry> queue_;
  u64 unacked_ = 0;
  u64 next_ = 0;
  u64 highest_ = 0;
  u64 assigned_ = 0;
  u32 cursor_ = 0;  ///< The entry that holds next_.
  u32 fetches_before_cursor_ = 0;
  u32 pending_fetches_ = 0;
  bool recovering_ = false;  ///< We went back to unacked_; further signs of that loss are old news.
  bool probing_ = false;     ///< The receiver was not ready: send one packet at a time.
};

}  // namespace softdpa::roce
