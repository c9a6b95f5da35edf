// How the NIC calls up. Every call is made under the NIC's lock, from whichever thread is running
// it, possibly the one that is inside a doorbell. So it must be short, must not call the NIC, and
// may only take locks that are never held across a call to the NIC. None comes after the destructor
// of the object that it is about has returned.
#pragma once

#include <atomic>

#include "base/clock.h"
#include "card/card.h"
#include "nic/formats.h"
#include "roce/wire.h"

namespace softdpa::nic {

/// Wakes whoever sleeps on a completion queue: a DPA thread, or a descriptor.
class CompletionSink {
 public:
  /// The queue was armed and has an entry. It is no longer armed.
  virtual void wake() = 0;
  /// Only for a queue that has no ring: keeps an entry. Returning false breaks the queue.
  virtual bool take(const Cqe& /*entry*/) { return false; }

 protected:
  ~CompletionSink() = default;
};

enum class Event {
  cq_error,
  qp_fatal,
  qp_invalid_request,
  qp_access_error,
  qp_established,  ///< The first packet came while it was only ready to receive.
  qp_drained,
  qp_last_receive,  ///< It is in error, and takes no more from its shared receive queue.
  srq_limit,
};

/// Takes one object's asynchronous events.
class EventSink {
 public:
  virtual void on_event(Event event) = 0;

 protected:
  ~EventSink() = default;
};

/// Sets the pace of senders: rate limits and congestion control. It is asked about every packet
/// with a payload, read responses included.
class Pacer {
 public:
  struct Flow {
    u32 qp;
    const roce::Route& route;
    const card::Function& function;
    bool has_more;  ///< Other messages wait behind this one.
  };

  /// While it does, only negotiate() and forget() are called.
  bool rests() const {
    return alarm_ != nullptr && alarm_->load(std::memory_order_relaxed) == quiet_;
  }

  /// The most that the flow may send in one piece; one MTU goes in any case.
  virtual u32 burst(const Flow& flow) = 0;
  /// Returns `now` or less, and charges the flow for the packet; or else when to ask again.
  virtual Nanoseconds admit(const Flow& flow, const roce::Packet& packet, Nanoseconds now) = 0;
  /// A response has come for one of its requests.
  virtual void hear(u32 /*qp*/, const roce::Packet& /*response*/) {}
  /// The connection manager is connecting it, which is when cards agree on an algorithm.
  virtual void negotiate(u32 /*qp*/) {}
  virtual void forget(u32 qp) = 0;

 protected:
  ~Pacer() = default;

  /// Rests for as long as `alarm` holds `quiet`.
  void rest(const std::atomic<u32>& alarm, u32 quiet) {
    alarm_ = &alarm;
    quiet_ = quiet;
  }
  void work() { alarm_ = nullptr; }

 private:
  const std::atomic<u32>* alarm_ = nullptr;
  u32 quiet_ = 0;
};

}  // namespace softdpa::nic
