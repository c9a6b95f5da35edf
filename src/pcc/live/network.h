// The network that a live algorithm sees.
//
// An algorithm reacts in microseconds, and a host delivers packets with milliseconds of noise,
// which would collapse any of them. So the loop is closed in a model instead. The senders' totals
// say what each flow sent in the last stretch of time, and whether it wanted more. That stretch is
// then played in steps of microseconds: the packets become events, each flow pours into its ports'
// queues at the rate that the algorithm has just given it, and marks and round trips come from
// those queues. The real flow gets the mean of its rates for the next stretch.
#pragma once

#include <deque>

#include "card/stored_settings.h"
#include "pcc/live/board.h"
#include "pcc/probe.h"
#include "pcc/reaction_point.h"

namespace softdpa::pcc {

/// What a flow did in a stretch of time.
struct Traffic {
  u64 bytes = 0;
  u32 packets = 0;
  u32 acks = 0;
  u32 nacks = 0;
  u32 sent_sn = 0;  ///< These three are the last of each.
  u32 acked_sn = 0;
  u32 nacked_sn = 0;
  NackCause nack_cause = NackCause::none;
  bool held = false;  ///< It would have sent more at a higher rate.
};

struct LiveFlow {
  u32 tag = 0;
  u32 qpn = 0;
  const card::Function* source = nullptr;
  card::Ipv4 destination{};
  u32 destination_port = no_port;
  bool negotiated = false;

  Traffic traffic;         ///< For Network::play.
  u32 granted = max_rate;  ///< From it.

  // The rest is the network's.
  FlowContext context;
  u8 slot = internal_slot;
  u32 rate = max_rate;
  std::optional<u8> wanted_probe;
  u32 acked_sn = 0;
  double marks = 0;  ///< The chances so far that have not made a whole one.
  std::deque<std::pair<Nanoseconds, Event>> returning;  ///< CNPs and responses on their way.
};

/// The far end of probes.
class Responder {
 public:
  /// `probe` lacks its format, which is that of the host's slot `format_slot`. Nothing if it is
  /// lost.
  virtual std::optional<Response> answer(Probe probe, u8 format_slot) = 0;

 protected:
  ~Responder() = default;
};

/// The device's timers follow the model, and run on while a handler does.
class ModelClock final : public Clock {
 public:
  explicit ModelClock(const Clock& host) : host_(host) {}
  void set(Nanoseconds now) { behind_ = host_.now() - now; }
  Nanoseconds now() const override { return last_ = std::max(last_, host_.now() - behind_); }

 private:
  const Clock& host_;
  Nanoseconds behind_{};
  mutable Nanoseconds last_{};
};

/// With their speeds filled in.
using Ports = std::array<card::PortSettings, max_ports>;

class Network {
 public:
  static constexpr Nanoseconds shortest_step{5'000};

  Network(ReactionPoint& point, Responder& responder, const Ports& ports, ModelClock& clock,
          BoardContents& board)
      : point_(point), responder_(responder), ports_(ports), clock_(clock), board_(board) {}

  /// Plays a stretch, using up each flow's traffic. `flows` are those with any, or with events on
  /// their way.
  void play(std::span<LiveFlow* const> flows, Nanoseconds from, Nanoseconds to, u32 steps);

  /// Events so far, of the flows in the internal slot and of the others.
  u64 bypassing_events() const { return bypassing_events_; }
  u64 slot_events() const { return slot_events_; }
  double queued_bytes(u32 port) const { return sending_[port].bytes + receiving_[port].bytes; }

 private:
  struct Queue {
    double bytes = 0;
    double inflow = 0;   ///< In this step.
    double passing = 1;  ///< The share of that which went on.
    double carried = 0;  ///< Ever.

    void drain(const card::PortSettings& port, double nanoseconds);
  };

  struct Step {
    Nanoseconds start;
    Nanoseconds end;
    u32 left;  ///< With this one.
    u32 steps;

    /// What is still to come of a total that is spread evenly, from the first step on.
    u32 remainder_of(u32 total) const { return u64{total} * (left - 1) / steps; }
  };

  void choose_slot(LiveFlow& flow) const;
  void deliver_returning(LiveFlow& flow, Nanoseconds now);
  void send(LiveFlow& flow, u32 packets_in_stretch, const Step& step);
  void acknowledge(LiveFlow& flow, u32 acks_in_stretch, const Step& step);
  void mark(LiveFlow& flow, const Event& sent, const Step& step);
  void probe(LiveFlow& flow, u8 format_slot, Nanoseconds now);
  void pour(std::span<LiveFlow* const> flows, double nanoseconds);
  void deliver(LiveFlow& flow, Event event);
  Nanoseconds queueing_delay(const LiveFlow& flow) const;
  Hop bottleneck(const LiveFlow& flow, Nanoseconds now) const;

  ReactionPoint& point_;
  Responder& responder_;
  const Ports& ports_;
  ModelClock& clock_;
  BoardContents& board_;
  std::array<Queue, max_ports> sending_;
  std::array<Queue, max_ports> receiving_;
  Nanoseconds played_until_{};
  double poured_ns_ = 0;  ///< The switch's clock, so that its bytes and its times agree.
  u64 bypassing_events_ = 0;
  u64 slot_events_ = 0;

  /// For each of the flows of this stretch.
  struct Load {
    u32 packets = 0;
    u32 acks = 0;
    double demand = 0;  ///< In bytes a nanosecond.
    double offered = 0;
    u64 rates = 0;
  };
  std::vector<Load> loads_;
};

}  // namespace softdpa::pcc
