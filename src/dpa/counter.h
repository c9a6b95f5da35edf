#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <string>

#include "base/host_call.h"
#include "base/watch.h"
#include "dpa/scheduler.h"

namespace softdpa::dpa {

struct Condition {
  enum class Relation { greater, at_least, equal, unequal };

  Relation relation;
  u64 operand;
  u64 mask = ~u64{0};

  bool holds(u64 value) const;
  /// "a sync event to be above 3; it is 2"
  std::string describe(u64 value) const;
};

/// The 64-bit value behind a sync event, and whoever waits for it. Safe from any thread.
class Counter : Pinned {
 public:
  static constexpr const char* kind = "sync event";

  /// Called once: with true when the condition holds, or with false if it has become clear that it
  /// never will. No lock is held but perhaps the NIC's, so it must not call the NIC.
  using Callback = std::function<void(bool reached)>;

  u64 value() const { return value_.load(std::memory_order_acquire); }
  void set(u64 value);
  /// Gives the value from before.
  u64 add(u64 addend);

  /// For the NIC, which changes the value in place and then calls recheck().
  u8* word() { return reinterpret_cast<u8*>(&value_); }
  void recheck();

  /// Calls back at once if the answer is known. `owner` is for forget().
  void when(const Condition& condition, const void* owner, Callback callback);
  /// Blocks, helping the scheduler meanwhile. Fails with bad_state if the counter is abandoned.
  void wait(const Condition& condition, Scheduler& scheduler);

  /// Ends the waits of one owner.
  void forget(const void* owner);
  /// Ends every wait, now and later, whose condition does not hold. `reason` tells a host why.
  void abandon(std::string reason);
  /// Lets later waits wait again.
  void revive();

 private:
  struct Waiter {
    Condition condition;
    const void* owner;
    Callback callback;
    HostCall blocked;  ///< If it is a thread in wait().
    bool surveyed = false;
  };

  using Lock = std::unique_lock<std::mutex>;

  void add_waiter(Waiter waiter);
  void look(Survey& survey);
  void release_at(Lock lock, u64 value);
  void release_if(Lock lock, bool reached, const std::function<bool(const Waiter&)>& chosen);

  std::atomic<u64> value_ = 0;
  std::mutex mutex_;
  std::list<Waiter> waiters_;
  std::string abandoned_because_;
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

}  // namespace softdpa::dpa
