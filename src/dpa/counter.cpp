#include "dpa/counter.h"

#include <array>
#include <utility>

#include "base/status.h"
#include "base/survey.h"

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

std::string Condition::describe(u64 value) const {
  constexpr std::array words{"above", "at least", "equal to", "other than"};
  return fmt::format("a sync event to be {} {}{}; it is {}", words[static_cast<size_t>(relation)],
                     operand, mask == ~u64{0} ? "" : fmt::format(" under the mask {:#x}", mask),
                     value);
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
  add_waiter({condition, owner, std::move(callback)});
}

void Counter::add_waiter(Waiter waiter) {
  Lock lock(mutex_);
  const bool reached = waiter.condition.holds(value());
  if (!reached && abandoned_because_.empty()) {
    waiters_.push_back(std::move(waiter));
    return;
  }
  lock.unlock();
  waiter.callback(reached);
}

void Counter::look(Survey& survey) {
  const Lock lock(mutex_);
  for (Waiter& waiter : waiters_) {
    if (waiter.blocked.function == nullptr) continue;
    survey.now.host_waits |= std::exchange(waiter.surveyed, true);
    if (!survey.draws()) continue;
    survey
        .show(Part::host_calls, fmt::format("{} waits for {}", waiter.blocked.function,
                                            waiter.condition.describe(value())))
        .add("at", waiter.blocked);
  }
}

void Counter::wait(const Condition& condition, Scheduler& scheduler) {
  if (condition.holds(value())) return;
  // Shared, because a cancelled pthread leaves its waiter behind.
  struct Answer : Signal {
    bool reached = false;
  };
  const auto answer = std::make_shared<Answer>();
  auto tell = [answer](bool reached) {
    answer->reached = reached;
    answer->raise();
  };
  add_waiter({condition, nullptr, std::move(tell), current_host_call()});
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
