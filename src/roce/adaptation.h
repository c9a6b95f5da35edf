// What a requester learns of a real network: how much to have in flight, and when to try again.
//
// The window grows as TCP's does, and is halved, once in a round trip, by a loss or a congestion
// notice. The timer follows the round-trip time (RFC 6298), and so is far shorter than most QPs'
// timeouts. Those only say when a silence counts against the QP's retries.
//
// An expiry may only mean that the peer's process lost its CPU. So the window starts again from its
// least, and gets its size back if the peer acknowledges more than was repeated.
#pragma once

#include <optional>

#include "roce/requester.h"

namespace softdpa::roce {

class Adaptation {
 public:
  using Marks = Requester::Marks;

  /// `capacity` is that of the peer's socket, in bytes.
  Adaptation(u32 log_mtu, u32 capacity);

  /// Takes the QP's own policy, and makes it and the limits suit the network as it is now.
  void adjust(RetryPolicy& policy, Requester::Limits& limits);

  /// A packet is about to go.
  void sending(const Marks& marks, Nanoseconds now);
  void answered(const Marks& before, const Marks& after, Nanoseconds now);
  void congested(const Marks& marks);
  /// Returns whether this expiry counts as one of the QP's retries.
  bool expired(const Marks& marks, Nanoseconds now);

 private:
  struct Sizes {
    u32 window;
    u32 threshold;
  };

  void measure(Nanoseconds round_trip);
  void grow(u64 packets);

  const u32 read_piece_;
  const u32 max_window_;
  u32 window_;
  u32 threshold_;
  u64 credit_ = 0;
  u64 calm_from_ = 0;  ///< Until this is acknowledged, bad news is of the window before.
  std::optional<Sizes> before_expiry_;

  Nanoseconds patience_{};
  Nanoseconds smoothed_{};
  Nanoseconds variation_{};
  u32 backoff_ = 0;
  u64 timed_ = 0;
  Nanoseconds timed_since_ = never;
  Nanoseconds silent_since_ = never;
};

}  // namespace softdpa::roce
