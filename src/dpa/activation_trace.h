// What an activation adds to the timeline and to dpa-statistics.
#pragma once

#include "dpa/process.h"
#include "trace/strand.h"

namespace softdpa::dpa {

/// The activation's lock guards it.
class ActivationTrace : Pinned {
 public:
  /// Takes note of what is starting the activation.
  explicit ActivationTrace(const Activation& activation);

  /// Before each slice.
  trace::Strand& take_up();
  /// Calls the service at the hart's pc.
  Reply serve(Service service, Activation& caller, const engine::Hart& hart);
  /// Its wait for a counter is over.
  void wake();
  /// Gives the cause of whatever its end sets going.
  trace::EventId end(Ending ending, const engine::Hart& hart);

  u64 retired_before = 0;  ///< By the activation that it goes on from.

 private:
  void end_wait();

  const Activation& activation_;
  const trace::EventId cause_ = trace::cause();
  std::string track_;  ///< From its first slice.
  trace::Strand strand_;
  bool waits_ = false;
};

/// Lasts for the execution of one slice, and does nothing unless a tool watches.
class WatchedSlice : Pinned {
 public:
  WatchedSlice(const Activation& activation, Roster& roster, const engine::Hart& hart,
               std::unique_ptr<ActivationTrace>& trace, bool is_first) {
    if (trace::is_on() || roster.is_counting()) [[unlikely]]
      begin(activation, hart, trace, is_first);
  }
  ~WatchedSlice() {
    if (start_) [[unlikely]]
      end();
  }

 private:
  struct Start {
    const Activation& activation;
    const engine::Hart& hart;
    u64 retired;
    Nanoseconds time;
    bool is_first;
    trace::Strand* outer;
  };

  [[gnu::cold, gnu::noinline]] void begin(const Activation& activation, const engine::Hart& hart,
                                          std::unique_ptr<ActivationTrace>& trace, bool is_first);
  [[gnu::cold, gnu::noinline]] void end();

  std::optional<Start> start_;
};

}  // namespace softdpa::dpa
