// Stops and resumes the threads of one DPA process, all together.
//
// A thread that must stop waits where it is, in the middle of its slice and on its host thread. The
// scheduler sees only a long slice, so breakpoints do not change the order of a seeded run. Only
// when gdb resumes some threads and not others do the others give up their slices.
//
// Threads read the points with no lock. That is sound because the points change only between
// await_rest() and resume(), when every thread that runs has to pass through the lock first.
#pragma once

#include <condition_variable>

#include "debug/points.h"
#include "debug/standstill.h"
#include "debug/threads.h"

namespace softdpa::debug {

struct Event {
  gdb::Stop stop;  ///< It lacks the thread's ID.
  std::optional<ThreadKey> thread;
  std::string kernel;  ///< If that is the first to start.
};

/// Which threads run after a stop, and how.
struct Plan {
  std::map<ThreadKey, gdb::Action> chosen;
  std::optional<gdb::Action> others;
};

class Controller final : public dpa::Debugger, Pinned {
 public:
  Controller(dpa::Process& process, const Surroundings& surroundings);

  const Surroundings& surroundings() const { return surroundings_; }

  /// For any thread, under any lock. The first stops the process if it is running.
  void notice(const check::Report& report);
  void interrupt();

  // For the one thread that attends to gdb.

  /// Takes charge of the process, which runs on. False if it has ended.
  bool engage(bool stops_at_kernel);
  /// Lets go of it.
  void release();
  /// Readable when take_event() may have one.
  const Fd& bell() const { return bell_; }
  /// Must be called once in each Standstill::renewal_period. Gives each event once.
  std::optional<Event> take_event();

  // These are for the same thread, between an event and resume().

  /// Returns once no thread executes.
  void await_rest();
  void hold(dpa::Activation& activation, const UseThread& use);
  Points& points() { return points_; }
  void resume(Plan plan);

  Leave admit(dpa::Activation& activation, engine::Hart& hart) override;
  void conclude(dpa::Activation& activation, const dpa::HeldThread& thread,
                std::optional<Finding>& crash) override;
  void before_end(const Finding* cause) override;

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class State { released, running, stopped, ending, ended };

  // These need the lock.
  void enter(State state);
  /// Unless it is stopped already.
  void stop(Event event);
  void post(Event event);
  void wait_out_stop(Lock& lock, const dpa::Activation& activation, const dpa::HeldThread& thread);
  const gdb::Action* action_of(const dpa::Activation& activation) const;
  /// Whether the error is to end the process.
  bool offer_crash(Lock& lock, const dpa::Activation& activation, const dpa::HeldThread& thread,
                   const Event& event);
  void resubmit_held(Lock lock);

  Event fatal_event(const Finding& cause) const;
  bool returns_to_gdb(const engine::Hart& hart) const;

  dpa::Process& process_;
  const Surroundings& surroundings_;
  const Fd bell_;
  Points points_{process_};
  /// Clear while all threads simply run, and need not take the lock.
  std::atomic<bool> needs_attention_ = true;

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::released;
  bool stops_at_kernel_ = false;
  bool is_doomed_ = false;  ///< A fatal error is on its way, and no thread may go further.
  Plan plan_;
  std::optional<Event> event_;
  std::optional<Standstill> standstill_;
  std::unique_ptr<card::Claim> announcement_;
  std::map<const dpa::Activation*, const dpa::HeldThread*> waiting_;
  std::vector<std::shared_ptr<dpa::Activation>> held_back_;
};

}  // namespace softdpa::debug
