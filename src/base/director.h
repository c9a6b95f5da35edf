// Runs a seeded run. The scheduler and the NIC then have no threads of their own: they take steps
// on the host's thread, as it enters and leaves library calls, and the seed says how many. Time is
// what those steps add up to. So nothing depends on the machine, and a seed repeats its run.
//
// That cannot last if a second thread or process takes part, or if the host waits outside the
// library. The director then gives up, and says so: the actors get their threads back and the clock
// follows the host's, though choices still come from the seed.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <mutex>

#include "base/clock.h"
#include "base/finding.h"
#include "base/random.h"

namespace softdpa {

/// The habits of one run. A bug that needs a thread to be starved and one that needs a switch at
/// every instruction are not found by the same dice, so each seed first picks its dice.
struct Temperament {
  explicit Temperament(Random& random);

  u64 calls_per_stint;     ///< The device gets a stint at one in this many ends of a host call.
  u64 longest_stint;       ///< In nanoseconds.
  u64 slices_per_switch;   ///< A thread is followed by another after one in this many slices.
  u64 longest_slice;       ///< In instructions, while a thread is young.
  u64 longest_delay;       ///< Of a packet, in nanoseconds. May be 0.
  u64 accesses_per_evict;  ///< Through a window. 0 is never.
};

/// It is never destroyed once it has an actor.
class Director final : public Clock, Pinned {
 public:
  class Actor {
   public:
    struct Outlook {
      size_t watchers = 0;  ///< It takes this many steps to see that those who spin still do.
      Nanoseconds due = Nanoseconds::max();  ///< When it has work next. May be in the past.
    };

    /// Does a little. Returns whether that may have changed something for others.
    virtual bool take_step() = 0;
    virtual Outlook outlook() = 0;

    // These two are called on the director's own thread.

    virtual bool has_unfinished_work() = 0;
    /// From now on it must run by itself.
    virtual void set_free() = 0;

   protected:
    ~Actor() = default;
  };

  /// What an instruction takes. It is about what the interpreter takes, so that code which waits
  /// for the clock waits about as long as it asks to.
  static constexpr Nanoseconds instruction_time{4};

  Director(u64 seed, FindingSink& findings) : seed_(seed), findings_(findings) {}

  Nanoseconds now() const override { return after(0); }
  Nanoseconds after(u64 instructions) const override;
  void advance(Nanoseconds time) { time_.fetch_add(time.count(), std::memory_order_relaxed); }

  Random& random() { return random_; }
  const Temperament& temperament() const { return temperament_; }

  /// False if it has given up, so that the actor must run by itself from the start.
  bool enlist(Actor& actor);
  void dismiss(Actor& actor);

  /// Called as the host enters or leaves a library call, with no lock of ours held.
  void on_host_call(bool entering);
  /// For a call that blocks. Returns when `done` holds, or the director has given up.
  void run_until(const std::function<bool()>& done);
  /// For a call that sleeps between looks. False if the director has given up.
  bool run_for(Nanoseconds time);
  /// The host has asked to be woken by a descriptor, and may sleep on it after any call. From now
  /// on the device comes to rest before each returns.
  void expect_sleep() { host_may_sleep_ = true; }

  // These three may be called under any lock.

  bool is_directing() const { return host_offset_ == directing; }
  /// `why` completes "this run may not repeat: ".
  void give_up(std::string_view why);
  /// Gives up unless this is the thread that has made all the calls so far.
  void check_thread();

  /// In the child of a fork, which lacks the director's thread.
  void disown();

 private:
  static constexpr i64 directing = INT64_MIN;

  Nanoseconds time() const { return Nanoseconds(time_.load(std::memory_order_relaxed)); }
  bool stop_directing();
  /// Takes steps for at most `budget`. Returns whether the actors came to rest.
  bool stint(Nanoseconds budget, const std::function<bool()>& done = nullptr);
  bool step_actors();
  Actor::Outlook outlook();
  void jostle_host();
  void watch_host();
  bool any_unfinished_work();

  const u64 seed_;
  FindingSink& findings_;
  Random random_{seed_};
  const Temperament temperament_{random_};

  std::atomic<i64> time_ = 1'000'000'000;
  std::atomic<i64> host_offset_ = directing;  ///< Or how far the host's clock is ahead of ours.
  std::atomic<pid_t> host_thread_ = 0;
  std::atomic<u64> beats_ = 0;  ///< Moves while the host makes calls, or takes steps in one.
  std::atomic<bool> host_in_call_ = false;
  std::atomic<bool> host_may_sleep_ = false;
  u64 restless_calls_ = 0;  ///< Ends of host calls since the actors were last seen to rest.

  std::mutex mutex_;  ///< Keeps the actors alive for our own thread, and guards the next.
  bool is_watching_ = false;
  std::array<std::atomic<Actor*>, 2> actors_{};
};

}  // namespace softdpa
