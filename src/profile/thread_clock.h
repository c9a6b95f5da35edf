// A thread's time on the card. It adds up what the thread would take alone, and how long it keeps
// each unit busy. With n users a unit needs n times as long, and the thread takes the time of the
// slowest of these: their 4-norm, since a card's throughput bends softly where two limits meet.
#pragma once

#include <vector>

#include "engine/code.h"
#include "engine/observer.h"
#include "profile/crowd.h"

namespace softdpa::profile {

/// What any straight run of a program's code costs, if L1 serves it.
class RunCosts {
 public:
  struct Sum {
    u64 alone;
    u64 busy;
  };

  explicit RunCosts(const engine::Code& code);

  Sum of(const engine::Run& run) const {
    const Sum& from = onward_[engine::Code::slot_of(run.start)];
    const Sum& to = onward_[engine::Code::slot_of(run.end)];
    return {from.alone - to.alone, from.busy - to.busy};
  }

 private:
  std::vector<Sum> onward_;  ///< By slot: of all from there to the end of the code.
};

class ThreadClock : Pinned {
 public:
  /// All in ticks.
  struct SliceTime {
    u64 running;  ///< Since the thread began, without its sleeps.
    Each<Unit, double> queued;
  };

  ThreadClock(Crowd& crowd, Crowd::Seat& seat) : crowd_(crowd), seat_(seat), time_(seat.start) {}
  ~ThreadClock() { crowd_.leave(seat_); }

  u32 id() const { return seat_.id; }

  const Crowd::Company& begin_slice();
  void spend(RunCosts::Sum cost) { runs_ = {runs_.alone + cost.alone, runs_.busy + cost.busy}; }
  void spend(Event event) { ++events_[event]; }
  u64 cycles();
  /// One that `waits` for another thread goes on no earlier than that.
  SliceTime end_slice(bool waits, bool sleeps);

 private:
  /// Turns what was spent into time.
  void settle();
  void keep_company(u64 ticks, const Each<Unit, u64>& busy);

  Crowd& crowd_;
  Crowd::Seat& seat_;
  RunCosts::Sum runs_{};  ///< These two since settle().
  Each<Event, u64> events_{};
  u64 time_;
  SliceTime slice_{};
  bool waits_ = false;

  Crowd::Company company_;
  double stretch_ = 1;       ///< Of the time alone, lately.
  double lately_alone_ = 0;  ///< These two fade.
  Each<Unit, double> lately_busy_{};
  u64 since_look_ = 0;
};

}  // namespace softdpa::profile
