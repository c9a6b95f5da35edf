#include "dpa/counter.h"

#include "base/status.h"

namespace softdpa::dpa {

bool Condition::holds(u64 value) const {
  value &= mask;
  switch (relation) {
    case Relation::greater:
      return value > operand;
    case Relation::at_least:
      return value >= operand;
    case Relation::equal:
      return value == operand;
    case Relation::unequal:
      return value != operand;
  }
  return false;
}

void Counter::set(u64 value) {
  Lock lock(mutex_);
  value_.store(value, std::memory_order_release);
  release_at(std::move(lock), value);
}

u64 Counter::add(u64 addend) {
  Lock lock(mutex_);
  const u64 before = value_.fetch_add(addend);
  release_at(std::move(lock), before + addend);
  return before;
}

void Counter::recheck() {
  Lock lock(mutex_);
  const u64 now = value();
  release_at(std::move(lock), now);
}

void Counter::release_at(Lock lock, u64 value) {
  release_if(std::move(lock), true,
             [&](const Waiter& waiter) { return waiter.condition.holds(value); });
}

void Counter::when(const Condition& condition, const void* owner, Callback callback) {
  Lock lock(mutex_);
  const bool reached = condition.holds(value());
  if (!reached && abandoned_because_.empty()) {
    waiters_.push_back({condition, owner, std::move(callback)});
    return;
  }
  lock.unlock();
  callback(reached);
}

void Counter::wait(const Condition& condition, Scheduler& scheduler) {
  if (condition.holds(value())) return;
  // Shared, because a cancelled pthread leaves its waiter behind.
  struct Answer : Signal {
    bool reached = false;
  };
  const auto answer = std::make_shared<Answer>();
  when(condition, nullptr, [answer](bool reached) {
    answer->reached = reached;
    answer->raise();
  });
  scheduler.drive_until(*answer);
  if (answer->reached) return;
  const Lock lock(mutex_);
  fail(Status::bad_state, "the wait could never end: {}", abandoned_because_);
}

void Counter::forget(const void* owner) {
  release_if(Lock(mutex_), false, [&](const Waiter& waiter) { return waiter.owner == owner; });
}

void Counter::abandon(std::string reason) {
  Lock lock(mutex_);
  abandoned_because_ = std::move(reason);
  release_if(std::move(lock), false, [](const Waiter& /*waiter*/) { return true; });
}

void Counter::revive() {
  const Lock lock(mutex_);
  abandoned_because_.clear();
}

void Counter::release_if(Lock lock, bool reached,
                         const std::function<bool(const Waiter&)>& chosen) {
  std::list<Waiter> released;
  for (auto next = waiters_.begin(); next != waiters_.end();) {
    const auto waiter = next++;
    if (chosen(*waiter)) released.splice(released.end(), waiters_, waiter);
  }
  lock.unlock();
  for (const Waiter& waiter : released) waiter.callback(reached);
}

}  // namespace softdpa::dpa
