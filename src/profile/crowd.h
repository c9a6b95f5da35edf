// Which threads would run at the same time on a card, and how many of them queue for each unit.
//
// We run threads one after another, in slices, so that cannot be seen. Each thread has a clock of
// its own instead. The ranks of a launch start together, and any other thread at the latest time
// that some thread has reached. One that has ended or sleeps still counts for those whose clocks
// are behind its end, and a rank that has yet to run is taken to be like those that have.
#pragma once

#include <deque>
#include <list>
#include <mutex>
#include <optional>

#include "profile/costs.h"

namespace softdpa::profile {

/// Safe from any thread.
class Crowd : Pinned {
 public:
  /// For each unit, the share of its time that a thread would keep it busy if it were alone.
  using Appetite = Each<Unit, double>;

  struct Seat {
    u32 id = 0;  ///< They ascend, from 1.
    u32 eu = 0;
    u32 launch = 0;                 ///< The ID of its rank 0.
    const void* awaited = nullptr;  ///< Its kernel, until the rank is made.
    u32 rank = 0;
    u64 start = 0;  ///< Or when it last woke.
    u64 time = 0;
    bool sleeps = false;
    std::optional<Appetite> appetite;  ///< Once it has run.
  };

  struct Company {
    /// How many threads use each unit, the asker included. A lighter user counts as a fraction.
    Each<Unit, double> users{};
    u32 first_id = 0;  ///< No seat before this is of a contemporary.
  };

  explicit Crowd(u32 eus) : eus_(eus) {}

  /// A thread with no EU of its own gets the lowest that is free, so cores fill one by one.
  Seat& take_seat(const void* kernel, u32 rank, u32 ranks, std::optional<u32> eu);
  /// The company that a thread has from `from`, for `span` ticks. Without an appetite it counts
  /// all who use a unit at all.
  Company look(Seat& seat, const std::optional<Appetite>& appetite, u64 from, u64 span);
  void pause(Seat& seat, u64 time, bool sleeps);
  /// For a thread that has waited for another. Gives its new time.
  u64 catch_up(Seat& seat);
  void leave(const Seat& seat);

 private:
  Seat& add_seat(std::optional<u32> eu);
  void forget_the_past();

  const u32 eus_;
  std::mutex mutex_;
  std::list<Seat> seats_;
  std::deque<Seat> ended_;          ///< And what threads did before they slept.
  std::array<u32, 256> sitters_{};  ///< By EU.
  u32 next_id_ = 1;
  u64 now_ = 0;
};

}  // namespace softdpa::profile
