// Gives each EU to one activation at a time, in the order of asking. Only threads with an affinity
// ask: the others are never kept from running for want of an EU.
//
// Between processes an EU is a lock in SOFTDPA_HOME, which costs more than a short activation. So
// only the first activation on it after each survey takes the lock, and any that a survey finds
// running. One that never ends thus keeps other processes out, while short ones may overlap.
#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "base/survey.h"
#include "card/execution_units.h"
#include "card/home.h"
#include "dpa/scheduler.h"

namespace softdpa::dpa {

class EuPool : Pinned {
 public:
  using Grant = std::function<void(u32 eu)>;

  /// Before any other call. Without it the EUs are this process's alone.
  void share(card::Home& home, Scheduler& scheduler);

  /// Calls back, with no lock held, as soon as one of `eus` is free.
  void acquire(const card::EuSet& eus, Grant grant);
  void release(u32 eu);

  // For surveys.

  struct Holder {
    u32 eu;
    pid_t process;

    /// Of the Sight of the activation that has the EU.
    static std::string key(u32 eu) { return "eu " + std::to_string(eu); }
    Reference reference() const { return {"holder", process, key(eu)}; }
  };

  void begin_survey();
  /// Says whether the activation on `eu` is one that may never give it up. False if that has no
  /// right to it, since another process has the lock.
  bool confirm(u32 eu, bool stuck);
  /// One of the holders, if those of all of `eus` are stuck.
  std::optional<Holder> stuck_holder(const card::EuSet& eus);

 private:
  class Retry;
  using Lock = std::unique_lock<std::mutex>;

  struct Request {
    card::EuSet eus;
    Grant grant;
  };

  std::optional<u32> take(const card::EuSet& eus);
  /// False if another process has it.
  bool claim(u32 slot);
  /// Grants what other processes have given up. False once no request waits for one of those.
  bool retry();

  card::Home* home_ = nullptr;
  Scheduler* scheduler_ = nullptr;

  std::mutex mutex_;
  card::EuSet held_;
  card::EuSet tested_;  ///< Since the last survey, against other processes.
  /// By slot: an EU's number, or max_eus more for the mark that its holder is stuck.
  std::array<std::unique_ptr<card::Claim>, size_t{2} * card::max_eus> claims_;
  std::list<Request> requests_;
  bool retrying_ = false;
};

Finding starved_finding(std::string_view thread, const card::EuSet& eus);

}  // namespace softdpa::dpa
